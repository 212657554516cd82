function installMockWebApp(islands) {
  const realFetch = window.fetch;
  window.fetch = async (resource, options) =>
    resource === "/islands.json" ? Response.json(islands) : realFetch(resource, options);
}

// The minifier renames functions but not properties, so both names survive in any build that holds this file.
window.__ARAHARAH_MOCK__ = { installMockWebApp };

installMockWebApp([{ name: "Mock Rock", seed: 1 }]);
