// The tools with which a model runs programs of its own.
import type { Computer } from '../../desktop/computer.ts';
import { usageError } from '../../desktop/errors.ts';
import type { Guards } from '../../desktop/guard/settings.ts';
import { programSupport, pythonMissing } from '../../desktop/programs/python.ts';
import type { ToolOptions } from '../driving.ts';
import type { Model } from '../models.ts';
import { codeTool } from './code.ts';
import { bashTool, editorTool } from './shell.ts';
import type { Tool } from './tool.ts';

export function assertNoWayPastConfirm({ shell, confirm }: ToolOptions & Pick<Guards, 'confirm'>): void {
  if (!shell || confirm === undefined) return;
  throw usageError(
    '--shell cannot go with --confirm, as a command can click and type without anyone being asked. Drop --shell, or use a desktop without --confirm.',
  );
}

/** Throws a usage error if this desktop may not, or cannot, run what the options ask for. */
export async function assertMayRunPrograms(
  options: ToolOptions & Pick<Guards, 'confirm'>,
  computer?: Computer,
): Promise<void> {
  const { route, shell, unsandboxed } = options;
  if (route !== 'code' && !shell) return;
  const { confirm } = computer ? (await computer.query('guards', {})).guards : options;
  assertNoWayPastConfirm({ shell, confirm });
  const { isolation, hasPython } = computer ? await computer.query('programSupport', {}) : programSupport();
  if (isolation !== 'separate-users' && !unsandboxed) {
    const where =
      isolation === 'native'
        ? "is not in deskhand's container: use the image"
        : 'has one user, who can read any key that it holds: drop --user';
    throw usageError(
      `${shell ? '--shell' : '--route code'} lets the model run any program, and this desktop ${where}, or add --unsandboxed to give the model the rights of the desktop's user.`,
    );
  }
  if (route === 'code' && !hasPython) throw usageError(pythonMissing);
}

export function programTools({ route, shell, model }: ToolOptions & { model?: Pick<Model, 'coordinates'> }): Tool[] {
  return [
    ...(route === 'code' ? [codeTool(model?.coordinates ?? 'pixels')] : []),
    ...(shell ? [bashTool(), editorTool] : []),
  ];
}
