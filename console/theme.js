// The system's colours, unless the person picks the other ones.
import { button, byId } from './lib/dom.js';
import { preferences } from './lib/store.js';

export function mountTheme() {
  const system = matchMedia('(prefers-color-scheme: dark)');
  const systemTheme = () => (system.matches ? 'dark' : 'light');
  let chosen = preferences.get('theme');
  const other = () => ((chosen ?? systemTheme()) === 'dark' ? 'light' : 'dark');
  const draw = () => {
    document.documentElement.dataset.theme = chosen ?? systemTheme();
    toggle.textContent = other() === 'dark' ? 'Dark theme' : 'Light theme';
  };
  const flip = () => {
    chosen = other() === systemTheme() ? undefined : other();
    preferences.set('theme', chosen);
    draw();
  };
  const toggle = button('', flip, { class: 'quiet' });
  system.addEventListener('change', draw);
  byId('tools').append(toggle);
  draw();
}
