/** Hears an event before the page's elements do, until the signal is aborted. */
export function listen<Type extends keyof WindowEventMap>(
  types: readonly Type[],
  listener: (event: WindowEventMap[Type]) => void,
  signal: AbortSignal,
): void {
  const add = () => {
    for (const type of types) window.addEventListener(type, listener, { capture: true, signal });
  };
  add();
  // Editors fill their frames with document.open(), which removes every listener.
  const observer = new MutationObserver(add);
  observer.observe(document, { childList: true });
  signal.addEventListener("abort", () => observer.disconnect());
}
