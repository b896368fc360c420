const TIMEOUT_MS = 15_000;

// The token is in the link's fragment, which no server or proxy logs.
const token = location.hash.slice(1);
addEventListener("hashchange", () => location.reload());

/** Calls the page's server as the holder of the sign-in link. It throws if no JSON comes back. */
export async function callApi(method, path, options = {}) {
  const headers = { Authorization: `Bearer ${token}` };
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const response = await fetch(path, { method, headers, signal, ...options });
  return { ok: response.ok, body: await response.json() };
}
