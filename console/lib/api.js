// Requests to the desktop. Paths are relative, so the page also works under a proxy's prefix.
/** @import { Call } from '../types.ts' */
/** @import { ErrorInfo } from '../../base/errors.ts' */

class ApiError extends Error {
  /** `code` is empty unless the answer was the desktop's own. */
  constructor(/** @type {number} */ status, /** @type {string} */ message, code = '') {
    super(message);
    this.status = status;
    this.code = code;
  }
}

/** Whatever was thrown. Its `status` is 0 unless it was an answer. @param {unknown} error */
export function failureOf(error) {
  return error instanceof ApiError ? error : new ApiError(0, error instanceof Error ? error.message : String(error));
}

/** The desktop explains its own failures in JSON, so any other answer is from something in between. */
function fromProxy(/** @type {number} */ status) {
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

/** @type {(method: string, path: string, body?: BodyInit, headers?: HeadersInit) => Promise<Response>} */
export async function request(method, path, body, headers) {
  const response = await fetch(path, { method, body, headers, signal: waiting.signal }).catch(() => {
    throw new ApiError(0, 'The desktop does not answer.');
  });
  if (response.ok) return response;
  /** @type {{ error?: ErrorInfo } | undefined} */
  const failure = await response.json().catch(() => undefined);
  throw new ApiError(response.status, failure?.error?.message ?? fromProxy(response.status), failure?.error?.code);
}

/** @type {Call} */
export const call = async (/** @type {[string, string, object?, object?]} */ ...[method, path, body, more]) => {
  const headers = body && { 'content-type': 'application/json', ...more };
  const response = await request(method, path, body && JSON.stringify(body), headers);
  return response.json().catch(() => Promise.reject(new ApiError(response.status, fromProxy(response.status))));
};
