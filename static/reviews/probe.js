// Runs inside a preview and tells ReviewHub that a reviewer used it. See docs/set-up/environments.md.
// It must stay under 3 KB as served: without comment lines, or spaces beside punctuation, even in a string.
(() => {
  const TOKEN = /[#&]reviewhub=([\w-]+)$/;
  const IDLE_MS = 30000;
  const tag = document.currentScript;
  const quietly = (task) => (event) => {
    try { return task(event); } catch {}
  };
  const on = (types, task) => {
    for (const type of types) addEventListener(type, quietly(task), { capture: true, passive: true });
  };
  const post = (path, fields) =>
    fetch(new URL("probe/" + path, tag.src), {
      method: "POST",
      body: new URLSearchParams(fields),
      credentials: "omit",
      referrerPolicy: "no-referrer",
      keepalive: true,
    });

  let key, page, said, recorder;
  let news = [], errors = [];
  let seconds = 0, clicks = 0, inputs = 0;
  let last = performance.now();

  const note = (name, text) => news.length < 20 && news.push([name, text.slice(0, 300)]);
  const here = () => location.pathname + (/^#!?\/[^?&=]*/.exec(location.hash) || "");
  const notePage = () => here() !== page && note("page", (page = here()));

  function noteError(text) {
    text = text.replace(/\?\S+/g, "").replace(/(\/[^\s#]*)#\S*/g, "$1");
    note("error", text);
    recorder ? recorder.noteError(text) : errors.push(text);
  }

  // The rest is loaded only during a visit, and the probe works without it.
  const begin = (isNew) =>
    import(new URL("probe/recorder.js", tag.src))
      .then((loaded) => (recorder = loaded.record({ isNew, errors, here, quietly, post, key })))
      .then(send, send);

  function send() {
    notePage();
    if (!key) return;
    // Said once for each load, or a forgotten tab would speak against a newer build.
    const commit = !said && (tag.dataset.commit || document.querySelector("meta[name=commit]")?.content);
    if (commit) note("commit", (said = commit));
    if (!news.length && !inputs && !clicks) return;
    const fields = [...(recorder?.mask(news) ?? news), ...Object.entries({ key, seconds, clicks, inputs })];
    news = [];
    seconds = clicks = inputs = 0;
    // Once the visit is over, the inline tag must find no key.
    post("report", fields)
      .then((reply) => reply.status === 410 && ((key = ""), recorder?.end(), delete sessionStorage.reviewhub))
      .catch(() => {});
  }

  // A router may already have tried the fragment with the token in it, so it is told to look again.
  function restore(hash) {
    const address = location.href.split("#")[0] + hash;
    if (hash) return location.replace(address);
    history.replaceState(history.state, "", address);
    dispatchEvent(new PopStateEvent("popstate"));
    dispatchEvent(new HashChangeEvent("hashchange", { newURL: address }));
  }

  quietly(() => {
    if (window.reviewhubProbe) return;
    // The address as it was opened, which the page may have changed since.
    const opened = [location.href, performance.getEntriesByType("navigation")[0]?.name].find((url) => TOKEN.test(url));
    if (opened) {
      quietly(restore)(new URL(opened.replace(TOKEN, "")).hash);
      post("key", { token: TOKEN.exec(opened)[1] })
        .then((reply) => reply.json())
        .then((reply) => {
          key = reply.key;
          begin(true);
          sessionStorage.reviewhub = key;
        })
        .catch(() => {});
    } else if ((key = sessionStorage.reviewhub)) begin();
    else return;
    window.reviewhubProbe = true;

    on(["pointerdown", "keydown", "wheel"], (event) => {
      if (!event.isTrusted) return;
      const now = performance.now();
      seconds += Math.min(now - last, IDLE_MS) / 1000;
      last = now;
      inputs++;
    });
    on(["focus"], (event) => event.target === window && (last = performance.now()));
    on(["click"], (event) => event.isTrusted && clicks++);
    on(["click", "popstate"], notePage);
    on(["error"], (event) => event.message && noteError(event.message));
    on(["unhandledrejection"], ({ reason }) => noteError(reason instanceof Error ? "" + reason : "Rejected promise"));
    on(["blur", "pagehide", "visibilitychange"], (event) => event.target.tagName || send());
    setInterval(quietly(notePage), 250);
    setInterval(quietly(send), 3000);
    notePage();
  })();
})();
