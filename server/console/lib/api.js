// Requests to the desktop. Paths are relative, so the page also works under a proxy's prefix.
class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export async function request(method, path, body, headers) {
  const response = await fetch(path, { method, body, headers }).catch(() => {
    throw new ApiError(0, 'The desktop does not answer.');
  });
  if (response.ok) return response;
  const failure = await response.json().catch(() => undefined);
  throw new ApiError(response.status, failure?.error?.message ?? `The desktop answered with ${response.status}.`);
}

export async function call(method, path, body) {
  const headers = body && { 'content-type': 'application/json' };
  return (await request(method, path, body && JSON.stringify(body), headers)).json();
}

export function socketUrl(path) {
  return new URL(path, location.href).href.replace(/^http/, 'ws');
}
