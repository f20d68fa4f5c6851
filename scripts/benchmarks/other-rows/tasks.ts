import { sqlitebrowserTasks } from './apps/sqlitebrowser.ts';
import type { Task } from './task.ts';

export const tasks: Task[] = [...sqlitebrowserTasks];
