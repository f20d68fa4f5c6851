// Where two parts of a run meet: whether the desktop is still the same, and what follows from that.
import type { ContextWindow } from '../../protocol/context.ts';
import type { DesktopFacts } from '../../protocol/queries.ts';
import type { Seam } from '../../trace/events.ts';
import type { StoppedRun } from './stopped.ts';

function desktopNow({ terms: { setup }, events }: StoppedRun, now: DesktopFacts | undefined): Seam['desktop'] {
  if (now && setup?.desktop) return now.id === setup.desktop.id ? 'same' : 'new';
  // Release 1 names no desktop, but one that has started since cannot be the same.
  return now && Date.parse(now.startedAt) > Date.parse(events.at(-1)?.at ?? '') ? 'new' : 'unknown';
}

export function seamOf(stopped: StoppedRun, now: DesktopFacts | undefined): Seam {
  const { ending, earlier } = stopped;
  const desktop = desktopNow(stopped, now);
  const inDoubt = earlier.inDoubt ?? [];
  const gaps: [applies: boolean, why: string][] = [
    [desktop === 'new', 'it goes on with a new desktop, where work may be done again'],
    [!ending || inDoubt.length > 0, 'it was cut off, so a step may be missing or half done'],
    [!now || ending?.inputMark !== now.inputMark, 'the desktop may have been used between its parts'],
  ];
  const { status = 'cut off', reason } = ending?.result ?? {};
  return { after: { status, reason }, desktop, inDoubt, gap: gaps.find(([applies]) => applies)?.[1] };
}

/** What the model is told of the desktop. */
export function situationOf(
  { terms: { setup } }: StoppedRun,
  { desktop }: Seam,
  now: DesktopFacts | undefined,
): string {
  if (desktop === 'same')
    return 'This is the same desktop, and its apps were left running, with any unsaved work. Somebody may have used it since, so go by what the screen shows.';
  if (desktop === 'unknown')
    return 'It is not known whether this is the same desktop. Look whether your apps and your unsaved work are still there.';
  const before = setup?.desktop;
  const fate = (folder: 'files' | 'home'): string => {
    if (!before) return 'may or may not be the one from before';
    return now?.[folder] !== undefined && now[folder] === before[folder]
      ? 'is kept at the same path as before'
      : 'is not the one from before';
  };
  return [
    'This is a new desktop. The apps that you used were closed, and whatever was typed but not saved or sent is lost.',
    `The folder ~/files ${fate('files')}.`,
    `The rest of the home, with the apps' settings and logins, ${now?.home === undefined ? 'is new' : fate('home')}.`,
    'What was saved in a folder that is kept, or sent to a server, is still there. Look at what is stored before you enter anything, and enter only what is missing.',
  ].join(' ');
}

/** An app is not opened a second time on a desktop where it may still be open. */
export function stillToOpen(
  { events }: StoppedRun,
  { desktop }: Seam,
  commands: string[][],
  windows: ContextWindow[],
): string[][] {
  const opened = events.map(
    (event) => event.type === 'action.started' && event.action.type === 'open' && event.action.command,
  );
  const mayBeOpen = [
    ...(desktop === 'new' || windows.length === 0 ? [] : opened),
    ...windows.map(({ command }) => command),
  ];
  const known = new Set(mayBeOpen.map((command) => JSON.stringify(command)));
  return commands.filter((command) => !known.has(JSON.stringify(command)));
}
