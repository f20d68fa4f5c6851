// Usage: node scripts/reference.ts
// Writes docs/reference/ from the tables of commands, steps, actions and routes.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { actionsPage } from './reference/actions.ts';
import { commandsPage } from './reference/commands.ts';
import { routesPage } from './reference/routes.ts';
import { stepsPage } from './reference/steps.ts';

export const generated = {
  'docs/reference/commands.md': commandsPage,
  'docs/reference/steps.md': stepsPage,
  'docs/reference/actions.md': actionsPage,
  'docs/reference/routes.md': routesPage,
};

if (import.meta.main)
  for (const [path, write] of Object.entries(generated)) writeFileSync(join(import.meta.dirname, '..', path), write());
