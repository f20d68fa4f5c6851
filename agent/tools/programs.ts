// The tools with which a model runs programs of its own.
import { usageError } from '../../base/errors.ts';
import { chromiumMissing, whyNoScripts } from '../../protocol/browser.ts';
import type { Computer } from '../../protocol/computer.ts';
import type { Guards } from '../../protocol/guards.ts';
import { type ProgramSupport, pythonMissing } from '../../protocol/programs.ts';
import type { Model } from '../models.ts';
import type { ToolOptions } from '../settings.ts';
import { codeTool } from './code.ts';
import { playwrightTool } from './playwright.ts';
import { bashTool, editorTool } from './shell.ts';
import type { Tool } from './tool.ts';

export function assertNoWayPastConfirm({ shell, confirm }: ToolOptions & Pick<Guards, 'confirm'>): void {
  if (!shell || confirm === undefined) return;
  throw usageError(
    '--shell cannot go with --confirm, as a command can click and type without anyone being asked. Drop --shell, or use a desktop without --confirm.',
  );
}

function assertMayUseBrowser(
  { route, javascript }: ToolOptions,
  guarded: Parameters<typeof whyNoScripts>[1],
  { hasChromium }: ProgramSupport,
): void {
  if (javascript && route !== 'browser')
    throw usageError('--javascript is for the browser route: add --route browser.');
  const scripts = javascript ? '--javascript' : route === 'playwright' && '--route playwright';
  const why = scripts && whyNoScripts(scripts, guarded);
  if (why) throw usageError(why);
  if ((route === 'browser' || route === 'playwright') && !hasChromium) throw usageError(chromiumMissing);
}

/** Refuses what the desktop may not, or cannot, run. One that is yet to start is known by what this machine supports. */
export async function assertMayRunPrograms(
  options: ToolOptions & Pick<Guards, 'confirm'> & { secret?: string[] },
  desktop: Computer | (() => ProgramSupport),
): Promise<void> {
  const { route = 'computer', javascript, shell, unsandboxed } = options;
  if (route === 'computer' && !shell && !javascript) return;
  const { guards, secrets } =
    'query' in desktop ? await desktop.query('guards', {}) : { guards: options, secrets: options.secret ?? [] };
  const { confirm } = guards;
  assertNoWayPastConfirm({ shell, confirm });
  const support = 'query' in desktop ? await desktop.query('programSupport', {}) : desktop();
  assertMayUseBrowser(options, { confirm, secrets }, support);
  if (route !== 'code' && route !== 'playwright' && !shell) return;
  const { isolation, hasPython } = support;
  if (isolation !== 'separate-users' && !unsandboxed) {
    const where =
      isolation === 'native'
        ? "is not in deskhand's container: use the image"
        : 'has one user, who can read any key that it holds: drop --user';
    throw usageError(
      `${shell ? '--shell' : `--route ${route}`} lets the model run any program, and this desktop ${where}, or add --unsandboxed to give the model the rights of the desktop's user.`,
    );
  }
  if (route === 'code' && !hasPython) throw usageError(pythonMissing);
}

export function programTools({ route, shell, model }: ToolOptions & { model?: Pick<Model, 'coordinates'> }): Tool[] {
  return [
    ...(route === 'code' ? [codeTool(model?.coordinates ?? 'pixels')] : []),
    ...(route === 'playwright' ? [playwrightTool()] : []),
    ...(shell ? [bashTool(), editorTool] : []),
  ];
}
