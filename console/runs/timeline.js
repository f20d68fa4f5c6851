// A run's events as a list. Rows are only ever added, and the browser lays out just those in view.
import { saveAsFlowButton } from '../flows/saved.js';
import { button, h } from '../lib/dom.js';
import { capitalise, describeStatus } from '../lib/format.js';
import { enlarge } from '../lib/lightbox.js';
import { update } from '../lib/store.js';
import { checksRow, judgedBlock, verdictOf } from './checks.js';
/** @import { Content, Ending, EventOf, FeedEvent, Picture } from '../types.ts' */

/** @type {Record<EventOf<'approval'>['kind'], Partial<Record<EventOf<'approval'>['decision'], string>>>} */
const decisions = {
  approval: {
    approved: 'Approved',
    denied: 'Denied',
    unanswered: 'Nobody answered in time',
    stale: 'Not run, as the screen changed while it waited',
    withdrawn: 'Not run, as a person sent a message',
    taken_over: 'Not run, as a person took over',
    stopped: 'Not run, as the run was stopped',
    abandoned: 'Not sent, as the app gave up waiting',
  },
  help: {
    approved: 'A person helped',
    denied: 'Declined',
    unanswered: 'Nobody came',
    stale: 'A person took over',
    withdrawn: 'A person sent a message',
    taken_over: 'A person took over',
    stopped: 'The run was stopped first',
  },
};
/** @type {Record<string, string>} */
const decisionTones = { approved: 'good', denied: 'bad', unanswered: 'bad' };

/** @type {(kind: string, ...content: Content[]) => HTMLElement} */
const row = (kind, ...content) => h('li', { class: kind }, ...content);
/** @type {(kind: string, text?: string | null) => HTMLElement | ''} */
const paragraph = (kind, text) => (text ? h('p', { class: kind }, text) : '');
/** @type {(tone: string, text: string, detail?: string) => HTMLElement} */
const remark = (tone, text, detail) =>
  h('li', { class: 'remark', 'data-tone': tone }, h('strong', {}, text), paragraph('detail', detail));

/** @type {(title: string, text?: string) => HTMLElement | ''} */
const folded = (title, text) => (text ? h('details', {}, h('summary', {}, title), h('pre', {}, text)) : '');

/** Other input is told in full by its summary. */
function sourceOf(/** @type {unknown} */ input) {
  const { code, file_text, new_str, path, command } = /** @type {Record<string, unknown>} */ (input ?? {});
  const source = code ?? file_text ?? new_str ?? (path ? '' : command) ?? '';
  return typeof source === 'string' ? source : JSON.stringify(source);
}

function answerOf(/** @type {Ending} */ { answer, verified }) {
  const words = paragraph('words', answer);
  if (!words || verified !== false) return words;
  return h('div', { class: 'rejected' }, paragraph('failure', 'The checks did not confirm this answer:'), words);
}

export class Timeline {
  element = h('ol');
  #id;
  /** @type {Picture[]} */
  #pictures = [];
  /** The rows of actions that have not ended, by id. @type {Map<number, HTMLElement>} */
  #underWay = new Map();
  /** The latest turn's words. If they prove to be the answer, they are shown once, as that. */
  #lastWords = paragraph('words');
  /** The row of the latest call of one of our own functions. @type {HTMLElement | undefined} */
  #tool;

  /**
   * How each kind of event is drawn. Other kinds are passed over.
   * @type {{ [Type in FeedEvent['type']]?: (event: EventOf<Type>) => HTMLElement | '' | void }}
   */
  #rows = {
    'run.started': ({ task, model, follows }) => {
      const earlier = follows && button('Earlier run', () => update({ shownRun: follows }), { class: 'link' });
      return row('said', paragraph('words', task), h('small', {}, model, earlier && ' · ', earlier));
    },
    'run.resumed': ({ after, desktop, inDoubt }) => {
      this.#markCutOff();
      const title = `The run was resumed${desktop === 'unknown' ? '' : ` on ${desktop === 'same' ? 'the same' : 'a new'} desktop`}`;
      return remark(inDoubt.length > 0 ? 'warn' : 'plain', title, after.reason ?? 'It had been cut off.');
    },
    message: ({ text }) => row('said', paragraph('words', text)),
    screen: ({ screenshot }) =>
      row('step look', h('div', {}, 'Look at the screen'), this.#thumbnail(screenshot, 'What the model saw')),
    turn: ({ turn, reasoning, text }) => {
      this.#lastWords = paragraph('words', text);
      return row('turn', h('h4', {}, `Turn ${turn}`), paragraph('reasoning', reasoning), this.#lastWords);
    },
    'action.started': ({ id, summary }) => {
      this.#underWay.set(id, row('step under-way', h('div', {}, capitalise(summary))));
      return this.#underWay.get(id);
    },
    'action.ended': (event) => this.#finishAction(event),
    'tool.started': ({ summary, input }) => {
      this.#tool = row('remark tool', capitalise(summary), folded('What it sent', sourceOf(input)));
      return this.#tool;
    },
    'tool.ended': ({ status, output }) =>
      this.#tool?.append(status === 'ok' ? folded('What it got', output) : paragraph('failure', output)),
    'approval.asked': ({ kind, reason, summary }) => {
      const asked = remark('warn', kind === 'help' ? 'Asked for help' : `Asked to ${summary}`, reason);
      asked.classList.add('asked');
      return asked;
    },
    approval: ({ kind, decision, note }) =>
      remark(decisionTones[decision] ?? 'plain', decisions[kind]?.[decision] ?? decision, note),
    control: ({ holder, note }) =>
      holder === 'human' ? remark('person', 'A person took control') : remark('person', 'Handed back', note),
    checks: ({ checks }) => checksRow(checks),
    paused: ({ paused }) => remark('plain', paused ? 'Paused' : 'Resumed'),
    refusal: ({ message }) => remark('warn', 'Refused', message),
    request: ({ rule, outcome, method, url }) =>
      rule && remark(outcome === 'sent' ? 'plain' : 'warn', `Request ${outcome}`, `${method} ${url}`),
    notice: ({ message }) => row('remark', message),
    'run.ended': ({ result }) => this.#ending(result),
    'run.interrupted': () => this.#ending({ status: 'interrupted', reason: 'Its process ended before the run did.' }),
  };

  constructor(/** @type {string} */ id) {
    this.#id = id;
  }

  add(/** @type {FeedEvent[]} */ events) {
    const rows = document.createDocumentFragment();
    for (const event of events) {
      const drawn = this.#rows[event.type]?.(/** @type {never} */ (event));
      if (drawn) rows.append(drawn);
    }
    this.element.append(rows);
  }

  enlargeLatest() {
    if (this.#pictures.length > 0) enlarge(this.#pictures, this.#pictures.length - 1);
  }

  /** Out of the tab order, as there may be a thousand. The keyboard reaches them all through `enlargeLatest`. */
  #thumbnail(/** @type {string} */ path, /** @type {string} */ label) {
    const url = `internal/console/runs/${this.#id}/${path}`;
    const index = this.#pictures.push({ url, label }) - 1;
    const image = h('img', { loading: 'lazy', src: `${url}?thumbnail`, alt: label });
    return button(image, () => enlarge(this.#pictures, index), { class: 'shot', tabindex: -1 });
  }

  #finishAction(/** @type {EventOf<'action.ended'>} */ { id, error, screen, screenshot }) {
    const step = this.#underWay.get(id);
    if (!step) return;
    this.#underWay.delete(id);
    step.classList.remove('under-way');
    if (screenshot) step.append(this.#thumbnail(screenshot, `After: ${step.textContent}`));
    if (error) step.firstElementChild?.append(paragraph('failure', error.message));
    else if (screen === 'unchanged') step.firstElementChild?.append(paragraph('detail', 'The screen did not change'));
  }

  #markCutOff() {
    for (const step of this.#underWay.values()) {
      step.classList.remove('under-way');
      step.firstElementChild?.append(paragraph('failure', 'Cut off. It may have run in full, in part or not at all.'));
    }
    this.#underWay.clear();
  }

  #ending(/** @type {Ending} */ result) {
    const { label, tone } = describeStatus(result.status);
    this.#markCutOff();
    if (this.#lastWords && this.#lastWords.textContent === result.answer) this.#lastWords.remove();
    const report = h('a', { href: `internal/console/runs/${this.#id}/report`, target: '_blank' }, 'Open the report');
    const verdict = verdictOf(result);
    return h(
      'li',
      { class: 'ending', 'data-tone': tone },
      h('h3', {}, label),
      paragraph('words', result.reason),
      result.warnings?.map((warning) => paragraph('words', `Warning: ${warning}`)),
      answerOf(result),
      judgedBlock(result),
      h(
        'footer',
        {},
        verdict && h('p', { class: 'verdict' }, verdict),
        report,
        result.status === 'done' && saveAsFlowButton(this.#id),
      ),
    );
  }
}
