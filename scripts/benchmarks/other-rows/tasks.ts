import { calcTasks } from './apps/calc.ts';
import { grisbiTasks } from './apps/grisbi.ts';
import { hledgerTasks } from './apps/hledger.ts';
import { homebankTasks } from './apps/homebank.ts';
import { mousepadTasks } from './apps/mousepad.ts';
import { pcmanfmTasks } from './apps/pcmanfm.ts';
import { phpliteadminTasks } from './apps/phpliteadmin.ts';
import { sqlitebrowserTasks } from './apps/sqlitebrowser.ts';
import type { Task } from './task.ts';

export const tasks: Task[] = [
  ...calcTasks,
  ...grisbiTasks,
  ...hledgerTasks,
  ...homebankTasks,
  ...mousepadTasks,
  ...pcmanfmTasks,
  ...phpliteadminTasks,
  ...sqlitebrowserTasks,
];
