import RFB from '../novnc/core/rfb.js';

const status = document.querySelector('#status');
const token = new URLSearchParams(location.hash.slice(1)).get('token');
history.replaceState(null, '', location.pathname);
const signIn = await fetch('internal/console/sign-in', {
  method: 'POST',
  headers: token ? { authorization: `Bearer ${token}` } : {},
});

if (signIn.ok) {
  const rfb = new RFB(document.querySelector('#screen'), new URL('v1/vnc', location.href).href.replace('http', 'ws'));
  Object.assign(rfb, { viewOnly: true, scaleViewport: true });
  rfb.addEventListener('connect', () => status.replaceChildren('Watching'));
  rfb.addEventListener('disconnect', () => status.replaceChildren('The desktop has closed.'));
} else {
  status.replaceChildren('Open the whole link that the desktop printed.');
}
