// Claude's browser toolset: its declaration, and the block that tells the tabs after each of its calls.
import type Anthropic from '@anthropic-ai/sdk';
import { shorten } from '../../../base/text.ts';
import { type BrowserChange, browserLimits, type BrowserReport } from '../../../protocol/browser.ts';
import type { ToolSpec } from '../../provider.ts';
import { boundedUrl, oneLine } from '../tabs.ts';

export const browserToolset = 'browser_toolset_20260801';
export const fieldCharacters = 4096;
const mostChanges = 200;

/** The API offers these only when they are asked for. */
const optInMembers = ['file_upload', 'javascript_exec', 'read_console', 'read_network'];

export function declareBrowser(tools: ToolSpec[]): Anthropic.Beta.BetaToolUnion {
  const enabled = optInMembers.filter((name) => tools.some(({ browserMember }) => browserMember === name));
  return { type: browserToolset, configs: Object.fromEntries(enabled.map((name) => [name, { enabled: true }])) };
}

const field = (text: string): string => shorten(oneLine(text), fieldCharacters);

function changeOf(change: BrowserChange): Anthropic.BrowserStateChange {
  if (change.type === 'tab_opened') return { type: change.type, tab_id: change.tab };
  const download = { download_id: change.id, url: boundedUrl(change.url, fieldCharacters) };
  if (change.type === 'download_started') return { type: change.type, ...download };
  if (change.type === 'download_failed') return { type: change.type, ...download, error: field(change.error) };
  // A path that had to be changed would name another file.
  const path = field(change.path) === change.path ? { path: change.path } : {};
  return { type: change.type, ...download, ...path, size_bytes: change.bytes };
}

const subjectOf = (change: BrowserChange): string => ('tab' in change ? `tab ${change.tab}` : `file ${change.id}`);

/** One conversation's blocks. A change that one of them may not hold waits for the next. */
export class StateBlocks {
  #held: BrowserChange[] = [];

  /** There is none for a `new_tab` whose tab is not the active one, which the API takes only as an error. */
  after(member: string, report: BrowserReport): Anthropic.BrowserStateBlockParam | undefined {
    const spare = report.tabs.filter(({ active }) => !active).slice(0, 1 - browserLimits.tabs);
    const tabs = report.tabs.filter((tab) => !spare.includes(tab));
    const latest = new Map([...this.#held, ...report.changes].map((change) => [subjectOf(change), change]));
    const changes = [...latest.values()].filter(
      (change) => !('tab' in change) || tabs.some(({ id }) => id === change.tab),
    );
    this.#held = changes;

    let allowed = changes;
    if (member === 'new_tab') {
      const own = changes.find((change) => 'tab' in change && change.tab === tabs.find(({ active }) => active)?.id);
      if (!own) return undefined;
      allowed = [own, ...changes.filter((change) => !('tab' in change))];
    }
    const sent = allowed.slice(0, mostChanges);
    this.#held = changes.filter((change) => !sent.includes(change));
    return {
      type: 'browser_state',
      tabs: tabs.map(({ id, title, url, active }) => ({
        tab_id: id,
        title: field(title),
        url: boundedUrl(url, fieldCharacters),
        ...(active && { active }),
      })),
      ...(sent.length > 0 && { state_changes: sent.map(changeOf) }),
    };
  }
}
