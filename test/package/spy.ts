// For `node --import`: logs each package, process and system file that the program reaches for, to $SPY_LOG.
import childProcess from 'node:child_process';
import fs from 'node:fs';
import { registerHooks, syncBuiltinESMExports } from 'node:module';

const { writeSync } = fs;
const log = fs.openSync(process.env.SPY_LOG ?? '', 'a');
const note = (entry: object) => writeSync(log, `${JSON.stringify(entry)}\n`);

function watch(owner: object, name: string, onCall: (first: unknown) => void) {
  const original = Reflect.get(owner, name);
  const apply: ProxyHandler<() => unknown>['apply'] = (target, self, args) => {
    onCall(args[0]);
    return Reflect.apply(target, self, args);
  };
  if (typeof original === 'function') Reflect.set(owner, name, new Proxy(original, { apply }));
}

registerHooks({
  resolve(specifier, context, next) {
    const resolved = next(specifier, context);
    const { parentURL = '' } = context;
    if (resolved.url.includes('/node_modules/') && !parentURL.includes('/node_modules/'))
      note({ package: specifier, by: parentURL.split('/').at(-1) });
    return resolved;
  },
});

watch(childProcess.ChildProcess.prototype, 'spawn', (options) => note({ process: Object(options).args }));
for (const name of ['spawnSync', 'execSync', 'execFileSync'])
  watch(childProcess, name, (file) => note({ process: file }));

for (const owner of [fs, fs.promises]) {
  for (const name of Object.keys(owner).filter((each) => /^(access|exists|l?stat|open|read|write|mk)/.test(each))) {
    watch(owner, name, (path) => {
      if (typeof path !== 'string' || !/^\/(proc|sys|dev|etc|usr\/(bin|libexec)|tmp\/(\.X|deskhand))/.test(path))
        return;
      // sharp picks its build by the C library, and asks only on Linux.
      if (!new Error().stack?.includes('detect-libc')) note({ file: path });
    });
  }
}
syncBuiltinESMExports();

// Windows has none of these.
if (!process.env.PATH)
  for (const name of ['getuid', 'geteuid', 'getgid', 'getegid']) Reflect.deleteProperty(process, name);
