// Each feature mounts itself, draws from the store, and adds its own buttons and shortcuts.
import { mountApprovals } from './approvals.js';
import { mountAttention } from './attention.js';
import { stayConnected } from './connection.js';
import { mountClipboard } from './desktop/clipboard.js';
import { mountControl } from './desktop/control.js';
import { mountFiles } from './desktop/files.js';
import { mountScreen } from './desktop/screen.js';
import { mountShortcuts } from './lib/shortcuts.js';
import { mountComposer } from './runs/composer.js';
import { mountHistory } from './runs/history.js';
import { mountRunPanel } from './runs/panel.js';
import { mountTheme } from './theme.js';

mountScreen();
mountControl();
mountApprovals();
mountComposer();
mountRunPanel();
mountHistory();
mountFiles();
mountClipboard();
mountAttention();
mountTheme();
mountShortcuts();
await stayConnected();
