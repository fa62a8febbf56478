/**
 * Copies the command beside a button. Where the page may not use the clipboard, it is left selected.
 * @param {MouseEvent} event
 * @returns {Promise<void>}
 */
async function copy({ target }) {
  if (!(target instanceof HTMLButtonElement) || !target.previousElementSibling) return;
  getSelection()?.selectAllChildren(target.previousElementSibling);
  await navigator.clipboard.writeText(target.previousElementSibling.textContent ?? "");
  target.textContent = "Copied";
  setTimeout(() => (target.textContent = "Copy"), 1200);
}

/**
 * Loads and plays only the videos that are in view.
 * @param {IntersectionObserverEntry[]} entries
 * @returns {void}
 */
function play(entries) {
  for (const { target, isIntersecting } of entries) {
    if (!(target instanceof HTMLVideoElement)) continue;
    // Scrolling on before it has started counts as an error.
    if (isIntersecting) target.play().catch(() => {});
    else target.pause();
  }
}

addEventListener("click", copy);
const watcher = new IntersectionObserver(play);
document.querySelectorAll("video").forEach((video) => watcher.observe(video));
