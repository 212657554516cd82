// The functions that probe.py calls. They run in an isolated world, which the page can neither see nor patch.
({
  *elements(root) {
    for (const element of root.querySelectorAll("*")) {
      yield element;
      if (element.shadowRoot) yield* this.elements(element.shadowRoot);
    }
  },

  idle: () => new Promise((resolve) => requestIdleCallback(() => resolve(), { timeout: 300 })),

  isLoaded: () => document.readyState === "complete",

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

  async examine(png) {
    const bitmap = await createImageBitmap(new Blob([Uint8Array.from(atob(png), (letter) => letter.charCodeAt(0))]));
    const drawn = (scale) => {
      const canvas = new OffscreenCanvas(bitmap.width * scale, bitmap.height * scale);
      const context = canvas.getContext("2d", { willReadFrequently: true });
      context.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
      return context;
    };
    const pixels = new Uint32Array(drawn(1).getImageData(0, 0, bitmap.width, bitmap.height).data.buffer);
    const jpeg = await drawn(0.5).canvas.convertToBlob({ type: "image/jpeg", quality: 0.7 });
    const letters = Array.from(new Uint8Array(await jpeg.arrayBuffer()), (byte) => String.fromCharCode(byte));
    return { isOneColour: pixels.every((pixel) => pixel === pixels[0]), small: btoa(letters.join("")) };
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
