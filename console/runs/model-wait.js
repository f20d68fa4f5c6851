// How long the run has been waiting for its model, after the banner's title.
import { byId, h, setText } from '../lib/dom.js';
import { formatClock } from '../lib/format.js';
import { state, watch } from '../lib/store.js';

export function mountModelWait() {
  // A screen reader would otherwise read the banner out each second.
  const clock = h('span', { id: 'model-wait', role: 'timer', 'aria-live': 'off' });
  byId('control-title').after(clock);
  const draw = () => {
    const { modelAskedAt, skewMs } = state;
    clock.hidden = !modelAskedAt || byId('stage').dataset.mode !== 'agent';
    setText(clock, clock.hidden || !modelAskedAt ? '' : ` for ${formatClock(Date.now() + skewMs - modelAskedAt)}`);
  };
  watch(draw);
  setInterval(draw, 500);
}
