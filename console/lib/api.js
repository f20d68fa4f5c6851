// Requests to the desktop. Paths are relative, so the page also works under a proxy's prefix.
class ApiError extends Error {
  /** `code` is missing unless the answer was the desktop's own. */
  constructor(status, message, code) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

/** The desktop explains its own failures in JSON, so any other answer is from something in between. */
function fromProxy(status) {
  return [502, 503, 504].includes(status)
    ? `A proxy on the way could not reach the desktop (HTTP ${status}). Check that the desktop is running.`
    : `Something other than the desktop answered (HTTP ${status}). If a proxy wants you to sign in, reload the page.`;
}

let waiting = new AbortController();

/** For when the network has stalled. A request would wait for minutes, and its button with it. */
export function abandonRequests() {
  waiting.abort(new ApiError(0, 'The connection was lost.'));
  waiting = new AbortController();
}

export async function request(method, path, body, headers) {
  const response = await fetch(path, { method, body, headers, signal: waiting.signal }).catch(() => {
    throw new ApiError(0, 'The desktop does not answer.');
  });
  if (response.ok) return response;
  const failure = await response.json().catch(() => undefined);
  throw new ApiError(response.status, failure?.error?.message ?? fromProxy(response.status), failure?.error?.code);
}

export async function call(method, path, body) {
  const headers = body && { 'content-type': 'application/json' };
  const response = await request(method, path, body && JSON.stringify(body), headers);
  return response.json().catch(() => Promise.reject(new ApiError(response.status, fromProxy(response.status))));
}
