// Runs with the page, before the tab exists: it takes the owner's key out of the address, and opens a rater's tab.
(() => {
  const takeKey = () => {
    const key = new URLSearchParams(location.hash.slice(1)).get("key");
    if (!key) return;
    history.replaceState(null, "", location.pathname + location.search);
    localStorage.setItem("segue-owner-key", key);
  };
  // A link pasted into an open page changes only the fragment, which loads nothing.
  addEventListener("hashchange", () => {
    if (!/^#(key|rater)=/.test(location.hash)) return;
    takeKey();
    location.reload();
  });
  takeKey();

  if (!new URLSearchParams(location.search).has("study")) return;
  const timer = setInterval(() => {
    if (document.querySelector("#studies")?.offsetParent) clearInterval(timer);
    else document.querySelector('button[data-tab-id="side-by-side"]')?.click();
  }, 50);
})();
