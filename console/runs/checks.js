// Checks: the field in which they are written, and how they came out.
import { failureOf } from '../lib/api.js';
import { byId, h, pill, setText } from '../lib/dom.js';
/** @import { Ending } from '../types.ts' */
/** @import { CheckResult } from '../../trace/events.ts' */

const box = byId('checks', HTMLDetailsElement);
const field = byId('checks-text', HTMLTextAreaElement);
const problems = byId('checks-problems');

/** A folded field still counts, so its summary says when it holds something. */
const drawSummary = () => setText(byId('checks-state'), field.value.trim() ? '(in use)' : '(optional)');

function showProblems(/** @type {string[]} */ lines) {
  problems.replaceChildren(...lines.map((line) => h('li', {}, line.replace(/^checks:(\d+):/, 'Line $1:'))));
  field.setAttribute('aria-invalid', String(lines.length > 0));
}

/** Calls `start` with the checks. Gives its result, or nothing if they have problems, which are then shown. */
export async function withChecks(/** @type {(checks?: string) => Promise<{ id: string }>} */ start) {
  const text = field.value;
  showProblems([]);
  try {
    const run = await start(text.trim() ? text : undefined);
    if (field.value === text) {
      field.value = '';
      box.open = false;
    }
    drawSummary();
    return run;
  } catch (error) {
    const { status, message } = failureOf(error);
    if (status !== 400 || !message.startsWith('checks:')) throw error;
    box.open = true;
    showProblems(message.split('\n'));
    field.focus();
    return undefined;
  }
}

export function mountChecks() {
  field.addEventListener('input', drawSummary);
  field.addEventListener('keydown', (event) => {
    if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    field.form?.requestSubmit();
  });
  drawSummary();
}

const marks = { passed: ['✓', 'good'], failed: ['✗', 'bad'], skipped: ['–', 'plain'] };

/** A check or a step in a list. @type {(outcome: keyof typeof marks, name: string, detail?: string) => HTMLElement} */
export function outcomeLine(outcome, name, detail) {
  const [mark, tone] = marks[outcome];
  return h(
    'li',
    { 'data-tone': tone },
    h('span', { role: 'img', 'aria-label': outcome }, mark),
    h('div', {}, h('code', {}, name), detail && h('p', { class: 'detail' }, detail)),
  );
}

export function checksRow(/** @type {CheckResult[]} */ checks) {
  const failed = checks.filter(({ passed }) => !passed).length;
  const lines = checks.map(({ name, passed, message }) => outcomeLine(passed ? 'passed' : 'failed', name, message));
  return h(
    'li',
    { class: 'remark checks', 'data-tone': failed > 0 ? 'bad' : 'good' },
    h('strong', {}, `Checks: ${failed > 0 ? `${failed} of ${checks.length} failed` : `${checks.length} passed`}`),
    h('ul', { class: 'outcomes' }, lines),
  );
}

/** A pass is not green, as it is no check. */
export function judgedBlock(/** @type {Ending} */ { judged }) {
  if (!judged) return undefined;
  const label = `Judge’s opinion: ${judged.stopped ? 'none' : judged.verdict.replace('_', ' ')}`;
  const reasons = judged.reasons.map((reason) => h('p', { class: 'words' }, reason));
  return h('div', {}, pill({ label, tone: judged.verdict === 'pass' ? 'plain' : 'bad' }), reasons);
}

/** A model's word that it has finished is no check. */
export function verdictOf(/** @type {Ending} */ { verified, status, checks = [] }) {
  if (verified === true) return pill({ label: 'Verified: checks passed', tone: 'good' });
  if (checks.some(({ passed }) => !passed)) return pill({ label: 'Not verified: checks failed', tone: 'bad' });
  if (verified === false) return pill({ label: 'Not verified', tone: 'plain' });
  return status === 'done' && h('small', {}, 'The model’s own word. Nothing was checked.');
}
