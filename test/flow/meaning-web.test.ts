// A recording in a web app that confirms nothing, shows its records as cards, and complains within its page.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { LocalComputer } from '../../desktop/local.ts';
import { stepsOfRun } from '../../flow/record/from-run.ts';
import { writeFlow } from '../../flow/record/write.ts';
import { Desktop } from '../../library/desktop.ts';
import { button, click, label, type } from '../../scripts/benchmarks/other-rows/moves.ts';
import { runScripted } from '../../scripts/benchmarks/replay/trial.ts';
import { deskhand } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';
import { startPages } from '../support/site.ts';

const page = `<title>Orders</title><div id=cards></div>
<dl><dt>Total<dd id=total><dt>Limit<dd>5000.00 EUR</dl>
<form id=form><p><label>Payer <input id=payer></label><p><label>Amount <input id=amount></label><p><button>Book</button></form>
<script>
let chosen;
for (const [order, sum] of [[101, '9.50'], [1012, '75.00'], [103, '1,200.00'], [104, ''], [105, '3.00']]) {
  const card = cards.appendChild(document.createElement('div'));
  card.style = 'display: inline-block; border: 1px solid; width: 150px; vertical-align: top';
  card.innerHTML = '<h3>Order ' + order + '</h3><p>Open</p>' + (order === 105 ? '' : '<button>Choose</button>');
  card.onclick = () => ((chosen = order), (total.textContent = sum && sum + ' EUR'));
}
form.onsubmit = async (event) => {
  event.preventDefault();
  if (payer.value === 'Refused') return;
  if (payer.value !== 'Blocked') await fetch('/booked/' + [chosen, payer.value, amount.value].join('/'));
  const isBlocked = payer.value === 'Blocked';
  form.reset();
  if (isBlocked) alert('This payer is on hold');
};
</script>`;

test('each row gets its own card and total, and one that the page turns down fails', {
  timeout: 240_000,
  tags: ['wide'],
}, async () => {
  using site = await startPages({ '/': page });
  const cwd = tempFolder();
  const computer = await LocalComputer.launch({});
  const moves = [
    click((desktop) => button('Choose')(desktop).nth(2)),
    click(label('Payer')),
    type('Acme\t1200.00'),
    click(button('Book')),
  ];
  try {
    await runScripted(computer, await Desktop.on(computer, { timeout: 30_000 }), moves, {
      task: 'Book the total of order 103 as paid by Acme',
      out: join(cwd, 'run'),
      open: [['firefox-esr', site.url]],
      forFlow: { vars: { order: '103', payer: 'Acme' } },
      check: async () => {
        await expect.poll(() => site.visits, { timeout: 30_000 }).toContain('/booked/103/Acme/1200.00');
        return [];
      },
    });
  } finally {
    await computer.close();
  }
  const { text } = await writeFlow(join(cwd, 'flow.yaml'), await stepsOfRun(join(cwd, 'run')));
  // Some rows wait for a step to fail.
  const brief = text.replaceAll(/^ {2}- (expect|click): .*$/gm, '$&\n    timeoutMs: 4000');
  writeFileSync(join(cwd, 'flow.yaml'), `${brief}recover: []\n`);
  const rows = ['101,Bolt', '105,Cedar', '104,Delta', '101,Refused', '1012,Echo', '103,Blocked'];
  writeFileSync(join(cwd, 'rows.csv'), ['order,payer', ...rows].join('\n'));
  site.visits.length = 0;
  const { stdout } = await deskhand(['test', 'flow.yaml', '--data', 'rows.csv', '--keep-going', '--port', '0'], {
    cwd,
  });
  expect(site.visits.filter((path) => path.startsWith('/booked'))).toEqual([
    '/booked/101/Bolt/9.50',
    '/booked/1012/Echo/75.00',
  ]);
  expect(stdout).toMatch(/"Order 105".*!= "Limit".*its value was "Refused".*This payer is on hold.*2 done, 4 failed/s);
});
