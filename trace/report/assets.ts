// The style and script of a run's report. The page reads in full without the script.
export const style = `
h1 { max-height: 10.4em; overflow-y: auto; }
video { display: block; width: 100%; max-width: 800px; border: 1px solid var(--line); border-radius: 8px; }
.attention { max-height: 190px; margin: 0; padding-left: 36px; overflow-y: auto; }
.film { display: flex; gap: 8px; padding-bottom: 10px; overflow-x: auto; }
.film > a {
  flex: 0 0 168px; min-width: 0; padding: 4px; border-radius: 8px; color: var(--muted); font-size: 12px;
  text-decoration: none; content-visibility: auto; contain-intrinsic-size: auto 160px auto 120px;
}
.film > a:hover { background: var(--line); }
.film .label { display: block; margin-top: 3px; overflow: hidden; white-space: nowrap; text-overflow: ellipsis; }
.film .bad, .film .warn { color: var(--tone); font-weight: 600; }
.film .bad .shot, .film .warn .shot { outline: 2px solid var(--tone); }
.entry { scroll-margin: 12px; content-visibility: auto; contain-intrinsic-size: auto 80px; }
.entry:target { border-color: var(--info); }
.step { contain-intrinsic-size: auto 460px; }
.step.bad, .step.warn { border-color: var(--tone); }
.timeline > * { margin-top: 10px; }
.turn { margin-top: 20px; padding: 4px 17px; }
.checks { margin: 6px 0 0; padding: 0; list-style: none; font-size: 14px; }
.reasoning { color: var(--muted); }
.problem { color: var(--tone); }
.number { color: var(--muted); font-variant-numeric: tabular-nums; }
.pair { display: grid; grid-template-columns: 1fr 1fr; gap: 12px; }
.pair figure { display: grid; grid-template-rows: auto 1fr; gap: 3px; min-width: 0; }
@media (max-width: 700px) { .pair { grid-template-columns: 1fr; } }
.shot { position: relative; display: block; overflow: hidden; border-radius: 4px; outline: 1px solid var(--line); }
a:has(> .shot):focus-visible { outline-offset: 2px; }
.shot img { display: block; width: 100%; height: auto; }
.shot svg { position: absolute; inset: 0; width: 100%; height: 100%; fill: none; }
.shot svg * { vector-effect: non-scaling-stroke; stroke-linecap: round; stroke-linejoin: round; }
.halo { stroke: #fff; stroke-width: 6; }
.mark { stroke: #e5202e; stroke-width: 2.5; }
.film .halo { stroke-width: 4; }
.absent {
  display: grid; place-items: center; min-height: 100px; padding: 8px; border: 1px dashed var(--line);
  border-radius: 4px; color: var(--muted); text-align: center;
}
`;

export const script = `
const steps = [...document.querySelectorAll('.step')];
const film = document.querySelector('.film');

function moveInFilm(key, from) {
  const to = {
    ArrowLeft: from.previousElementSibling, ArrowRight: from.nextElementSibling,
    Home: film.firstElementChild, End: film.lastElementChild,
  }[key];
  if (!to) return false;
  from.tabIndex = -1;
  to.tabIndex = 0;
  to.focus();
  return true;
}

function moveInSteps(key) {
  const by = { j: 1, k: -1 }[key];
  if (!by) return false;
  const focused = steps.indexOf(document.activeElement.closest('.step'));
  const box = steps[focused]?.getBoundingClientRect();
  const inView = box && box.bottom > 0 && box.top < innerHeight;
  const to = inView ? steps[focused + by] : steps.find((step) => step.getBoundingClientRect().bottom > 0);
  to?.focus({ preventScroll: true });
  to?.scrollIntoView({ block: 'center' });
  return true;
}

// The filmstrip is one stop for Tab, however long it is.
for (const frame of [...(film?.children ?? [])].slice(1)) frame.tabIndex = -1;
addEventListener('keydown', (event) => {
  if (event.ctrlKey || event.altKey || event.metaKey) return;
  const inFilm = film && event.target.parentElement === film;
  if ((inFilm && moveInFilm(event.key, event.target)) || moveInSteps(event.key)) event.preventDefault();
});
`;
