// The tasks in Firefox, and those across apps.
// @module-tag wide
import { proveTasks, taskNames } from './tasks.ts';

proveTasks(taskNames.filter((name) => /^(web|cross)-/.test(name)));
