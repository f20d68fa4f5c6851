/** What all reports share. A tone (`good`, `bad`, `warn`, `info`, `plain`) sets `--tone` for a badge or a note. */
export const baseStyle = `
:root {
  color-scheme: light dark;
  --page: #f6f7f9; --card: #fff; --line: #d9dde3; --text: #1a1f27; --muted: #59626f;
  --good: #14692f; --bad: #b91c28; --warn: #855400; --info: #1a56c4;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #111419; --card: #1a1e25; --line: #323945; --text: #e6e9ee; --muted: #9ca6b4;
    --good: #62d187; --bad: #ff8b8b; --warn: #e9b950; --info: #86b4ff;
  }
}
* { box-sizing: border-box; }
body {
  max-width: 1240px; margin: 0 auto; padding: 28px 24px 64px;
  background: var(--page); color: var(--text); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere;
}
h1, h2, h3, p, figure, dl, dd { margin: 0; }
h1 { font-size: 24px; line-height: 1.3; font-weight: 600; }
h2 { margin: 32px 0 10px; font-size: 17px; }
h3 { font-size: 15px; font-weight: 600; }
a { color: var(--info); }
:focus-visible { outline: 2px solid var(--info); outline-offset: -2px; }
small, .muted { color: var(--muted); font-size: 13px; font-weight: 400; }
kbd { padding: 0 5px; border: 1px solid var(--line); border-radius: 4px; background: var(--card); }
pre { margin: 6px 0 0; font: 13px/1.5 ui-monospace, monospace; }
pre, .text { white-space: pre-wrap; unicode-bidi: plaintext; }
summary { width: fit-content; color: var(--muted); font-size: 13px; cursor: pointer; }
.good { --tone: var(--good); } .bad { --tone: var(--bad); } .warn { --tone: var(--warn); }
.info { --tone: var(--info); } .plain { --tone: var(--muted); }
.row { display: flex; flex-wrap: wrap; gap: 4px 10px; align-items: baseline; }
.row > .end { margin-left: auto; }
.stack { display: grid; grid-template-columns: minmax(0, 1fr); gap: 10px; }
.card, .note, .facts { padding: 12px 16px; border: 1px solid var(--line); border-radius: 8px; background: var(--card); }
.note { border-left: 4px solid var(--tone); background: color-mix(in srgb, var(--tone) 6%, var(--card)); }
.note h3 { color: var(--tone); }
.judged ul { margin: 0; padding-left: 20px; }
.judged .frames { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 420px), 1fr)); gap: 12px; }
.judged img { display: block; max-width: 100%; margin-bottom: 4px; border: 1px solid var(--line); border-radius: 4px; }
.badge {
  padding: 1px 10px; border-radius: 99px; font-size: 13px; font-weight: 600; white-space: nowrap;
  color: var(--tone); background: color-mix(in srgb, var(--tone) 14%, var(--card));
}
.facts { display: flex; flex-wrap: wrap; gap: 12px 40px; justify-content: space-between; }
.facts dt { color: var(--muted); font-size: 13px; }
.facts dd { font-size: 17px; font-weight: 600; font-variant-numeric: tabular-nums; }
.facts small { display: block; }
`;
