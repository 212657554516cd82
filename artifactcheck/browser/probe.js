// The functions that probe.py calls. They run in an isolated world, which the page can neither see nor patch.
({
  *elements(root) {
    for (const element of root.querySelectorAll("*")) {
      yield element;
      if (element.shadowRoot) yield* this.elements(element.shadowRoot);
    }
  },

  // Once the page has had its turn.
  async state(selector) {
    await new Promise((resolve) => requestIdleCallback(resolve, { timeout: 300 }));
    return {
      readyState: document.readyState,
      hasElement: !selector || this.matches(selector),
      orderedScripts: [...document.scripts].filter((script) => script.src && !script.async).map((script) => script.src),
    };
  },

  isAlive: () => true,

  async isInstalling() {
    const registrations = await navigator.serviceWorker?.getRegistrations().catch(() => []);
    return (registrations ?? []).some((registration) => registration.installing);
  },

  isSelector(selector) {
    try {
      document.querySelector(selector);
      return true;
    } catch {
      return false;
    }
  },

  matches(selector) {
    return [...this.elements(document)].some((element) => element.matches(selector));
  },

  // Also below the fold, where no picture shows it.
  hasText() {
    const range = document.createRange();
    for (const element of this.elements(document)) {
      for (const node of element.childNodes) {
        if (node.nodeType !== Node.TEXT_NODE || !node.data.trim()) continue;
        range.selectNode(node);
        const { width, height, right, bottom } = range.getBoundingClientRect();
        const isOnPage = width > 1 && height > 1 && right + scrollX > 0 && bottom + scrollY > 0;
        const isClipped = element.clientWidth === 1; // for screen readers alone
        const isVisible = element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
        if (isOnPage && isVisible && !isClipped) return true;
      }
    }
    return false;
  },

  // By an animation, since that changes no attribute and needs no CSP's consent.
  hide(selector) {
    const chosen = [...this.elements(document)].filter((element) => element.matches(selector));
    globalThis.hiding = chosen.map((element) => element.animate({ opacity: [0, 0] }, { duration: 1e9 }));
    return chosen.length > 0;
  },

  unhide: () => globalThis.hiding.forEach((animation) => animation.cancel()),

  async isOneColour(png) {
    const bitmap = await createImageBitmap(new Blob([Uint8Array.from(atob(png), (letter) => letter.charCodeAt(0))]));
    const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d", { willReadFrequently: true });
    context.drawImage(bitmap, 0, 0);
    const pixels = new Uint32Array(context.getImageData(0, 0, bitmap.width, bitmap.height).data.buffer);
    return pixels.every((pixel) => pixel === pixels[0]);
  },

  links() {
    const anchors = [...this.elements(document)].filter((element) => element.matches(":any-link:not([download])"));
    // Not `anchor.href`, which is no string in SVG.
    const written = anchors.map((anchor) => anchor.getAttribute("href") ?? anchor.href.baseVal);
    const urls = written.filter((url) => URL.canParse(url, document.baseURI));
    return [...new Set(urls.map((url) => new URL(url, document.baseURI).href))];
  },

  // All that a screenshot could show in letters, with fields, shadow roots and the page's own frames.
  text(root = document) {
    const texts = [root.documentElement?.innerText];
    for (const element of this.elements(root)) {
      texts.push(element.shadowRoot?.textContent, element.contentDocument && this.text(element.contentDocument));
      if (element.matches("input:not([type=hidden], [type=password]), textarea")) {
        texts.push(element.value, element.placeholder);
      }
    }
    return texts.filter(Boolean).join("\n");
  },

  // A router's own screen for an error: its heading, or a stack trace that names this site's scripts.
  errorScreen() {
    const text = document.body?.innerText ?? "";
    const frames = text.split("\n").filter((line) => /^\s*at .*:\d+:\d+\)?$/.test(line) && line.includes(`${origin}/`));
    const hasHeading = /^\s*(Unexpected Application Error!|Application error: a client-side exception)/.test(text);
    return frames.length || hasHeading ? { text: text.split(frames[0])[0], hasStack: frames.length > 0 } : null;
  },

  async contents(expect, withText) {
    return {
      errorScreen: this.errorScreen(),
      hasExpected: !expect || this.matches(expect),
      links: this.links(),
      storage: await this.storage(),
      text: withText ? this.text() : "",
    };
  },

  // Names only: no value leaves the page.
  async storage() {
    if (origin === "null") return {}; // a sandboxed page has none
    const keys = (store) => Array.from({ length: store.length }, (_, index) => store.key(index));
    return {
      localStorage: keys(localStorage),
      sessionStorage: keys(sessionStorage),
      IndexedDB: (await indexedDB.databases()).map((database) => database.name),
      cache: await caches.keys(),
    };
  },
})
