// The style and script of the viewer. Without the script, the page shows every step and every failure, but no step's picture.
export const viewerStyle = `
body:has(.viewer) { max-width: 1600px; }
.viewer { display: grid; grid-template-columns: minmax(320px, 1fr) minmax(0, 2fr); gap: 16px; align-items: start; }
.viewer .list { position: sticky; top: 8px; max-height: calc(100vh - 16px); overflow: auto; border: 1px solid var(--line); border-radius: 4px; }
@media (max-width: 800px) {
  .viewer { grid-template-columns: minmax(0, 1fr); }
  .viewer .list { position: relative; top: 0; max-height: 35vh; }
}
.viewer tr:first-child td { border-top: 0; }
.viewer.live .place, .viewer [hidden], .chosen:empty { display: none; }
.viewer.live tr { cursor: pointer; }
.viewer.live tr:hover { background: var(--page); }
.viewer.live tr[aria-current] { background: color-mix(in srgb, var(--info) 16%, var(--card)); }
.not-run .step { color: var(--muted); }
.bar { align-items: center; }
.bar button { padding: 2px 12px; border: 1px solid var(--line); border-radius: 4px; background: var(--card); color: inherit; font: inherit; cursor: pointer; }
.bar button[aria-disabled='true'] { opacity: 0.4; cursor: default; }
.stage pre.note { margin: 0; }
.stage img { display: block; max-width: 100%; height: auto; }
.shot { position: relative; display: block; width: fit-content; outline: 1px solid var(--line); }
.shot svg { position: absolute; inset: 0; width: 100%; height: 100%; fill: none; }
.shot rect { vector-effect: non-scaling-stroke; }
.halo { stroke: #fff; stroke-width: 4.5; }
.ring { stroke: #e5202e; stroke-width: 2.5; }
.absent { display: grid; place-items: center; aspect-ratio: 8 / 5; padding: 16px; border: 1px dashed var(--line); color: var(--muted); text-align: center; }
`;

export const viewerScript = `
function enliven(viewer) {
  const part = (name) => viewer.querySelector(name);
  const [list, rows] = [part('.list'), [...viewer.querySelectorAll('tr')]];
  const failed = rows.filter((row) => row.hasAttribute('data-failure'));
  const panels = [...viewer.querySelectorAll('.failure')];
  const video = viewer.closest('.flow').querySelector('video');
  let at = 0;

  function absent(row) {
    const note = document.createElement('p');
    note.className = 'absent';
    note.textContent = row.matches('.not-run') ? 'This step did not run.' : row.dataset.absent ?? 'No picture was kept of this step.';
    return note;
  }

  function choose(index) {
    const hadFocus = list.contains(document.activeElement);
    rows[at].removeAttribute('aria-current');
    rows[at].removeAttribute('tabindex');
    at = Math.max(0, Math.min(index, rows.length - 1));
    const row = rows[at];
    row.setAttribute('aria-current', 'step');
    row.tabIndex = 0;
    if (hadFocus) row.focus({ preventScroll: true });
    // Only the list scrolls, and never the page.
    list.scrollTop = Math.min(Math.max(list.scrollTop, row.offsetTop + row.offsetHeight + 60 - list.clientHeight), row.offsetTop - 60);
    const panel = panels[failed.indexOf(row)];
    for (const each of panels) each.hidden = each !== panel;
    part('.chosen').replaceChildren(...(panel ? [] : [row.querySelector('template')?.content.cloneNode(true) ?? absent(row)]));
    const { start, video: second } = row.dataset;
    const took = row.cells[3].textContent;
    const facts = [at + 1 + ' of ' + rows.length, row.cells[2].textContent, start && 'began at ' + start, took && 'took ' + took];
    part('.where').textContent = facts.filter(Boolean).join(' · ');
    part('.play').hidden = !video || second === undefined;
    for (const button of viewer.querySelectorAll('[data-by]')) button.ariaDisabled = !rows[at + Number(button.dataset.by)];
  }

  viewer.addEventListener('click', ({ target }) => {
    const row = target.closest('tr');
    if (row) {
      choose(rows.indexOf(row));
      row.focus({ preventScroll: true });
    } else if (target.dataset.by) choose(at + Number(target.dataset.by));
    else if (target.matches('.play')) {
      video.currentTime = Number(rows[at].dataset.video);
      video.scrollIntoView({ block: 'center' });
      video.focus();
    }
  });
  viewer.classList.add('live');
  part('.bar').hidden = false;
  choose(rows.indexOf(failed[0]));

  // The keys that scroll a page are taken only in the list.
  return (key) => {
    const anywhere = { ArrowLeft: at - 1, ArrowRight: at + 1, k: at - 1, j: at + 1 };
    const inList = { ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: rows.length - 1 };
    const to = anywhere[key] ?? (list.contains(document.activeElement) ? inList[key] : undefined);
    if (to !== undefined) choose(to);
    return to !== undefined;
  };
}

const viewers = new Map([...document.querySelectorAll('.viewer')].map((viewer) => [viewer, enliven(viewer)]));

function isInView(viewer) {
  const { top, bottom } = viewer.getBoundingClientRect();
  return viewer.closest('.flow').open && bottom > innerHeight / 4 && top < innerHeight;
}

addEventListener('keydown', (event) => {
  if (event.ctrlKey || event.altKey || event.metaKey || event.target.matches('video, pre')) return;
  const viewer = [event.target.closest('.viewer'), ...viewers.keys()].find((each) => each && isInView(each));
  if (viewer && viewers.get(viewer)(event.key)) event.preventDefault();
});
`;
