// Attaches a desktop's guards to its gate, its camera and its proxy, where they cover every caller.
import { firstAnswer, seekConsent } from '../../protocol/consent.ts';
import { confirmPattern } from '../../protocol/guards.ts';
import { summarise } from '../../protocol/questions.ts';
import type { Hook } from '../gate.ts';
import type { DesktopParts } from '../parts.ts';
import type { Darkroom } from '../screen/roll.ts';
import { rootHelper } from '../system/helpers.ts';
import type { Masker } from './masker.ts';

/** A hook whose code is loaded only where it is needed. While `load` gives nothing, it does nothing. */
function lazily(load: () => Promise<Hook> | undefined): Hook {
  return {
    cut: async (action) => (await load())?.cut?.(action) ?? [action],
    before: async (context) => (await load())?.before?.(context),
    after: async (context, result) => (await load())?.after?.(context, result),
  };
}

/** What paints over secrets: in a frame of this moment, and in one that is kept for later. */
type Masking = Pick<Masker, 'mask'> & { darkroom: Darkroom };

/** Secrets can be declared at any time, so their guard is always there. Its code is loaded with the first of them. */
function secretGuard(computer: DesktopParts): Hook & Masking {
  const { machine } = computer;
  let later: ReturnType<Darkroom>;
  let loading: Promise<Hook & { masker: Masker }> | undefined;
  const load = () => {
    if (machine.secrets.names.length === 0) return undefined;
    loading ??= import('./secret-typing.ts').then(({ guardSecretTyping }) => guardSecretTyping(machine));
    return loading;
  };
  return {
    ...lazily(load),
    mask: async (frame) => (await load())?.masker.mask(frame) ?? frame,
    darkroom: () =>
      (later ??= load()?.then(async ({ masker }) =>
        (await import('./later-masks.ts')).LaterMasks.open(computer, masker),
      )),
  };
}

export function installGuards(computer: DesktopParts): Masking {
  const { machine, gate, control, journal, typing } = computer;
  const { guards, secrets, proxy } = machine.session.setUp;
  for (const { name, value, scope } of secrets) machine.secrets.declare(name, value, scope);

  const guard = secretGuard(computer);
  machine.camera.filters.add(async (frame) => {
    control.assertAgent();
    const masked = await guard.mask(frame);
    control.assertAgent(); // Masking may have looked again.
    return masked;
  });
  if (guards.confirm !== undefined) {
    const pattern = confirmPattern(guards.confirm);
    const hook = import('./confirm.ts').then(({ confirmByName }) => confirmByName(computer, pattern));
    gate.hooks.add(lazily(() => hook));
  }
  // After any wait for a person, so that it judges the field that has the focus now.
  gate.hooks.add(guard);
  // A run notes its own passwords. Only these guards show a person what other callers have typed.
  if (guards.confirm !== undefined || guards.hold?.length) {
    const hook = import('./password-typing.ts').then(({ notePasswords }) => notePasswords(computer));
    gate.hooks.add(lazily(() => hook));
  }
  gate.hooks.add({
    after: ({ action, scripted }, { status }) => (status === 'ok' ? typing.note(action, scripted) : undefined),
  });

  if (proxy) {
    proxy.overseer = {
      journal,
      scrub: (text) => machine.secrets.scrub(text),
      isPrivate: () => control.holder === 'human',
      async ask(request, signal) {
        const { withoutPasswords } = await import('../../protocol/password-foresight.ts');
        const question = await withoutPasswords(computer, { ...request, typed: typing.list() });
        const options = { signal, alsoAsk: machine.session.options.alsoAsk };
        // A request that a person makes is not the run's, so neither its pause nor its record applies.
        if (control.holder === 'human') return firstAnswer(computer, question, options);
        const ask = () => seekConsent(computer, question, { ...options, steering: computer.steering });
        return journal.asking(question, summarise(question), ask, 'abandoned');
      },
    };
  }
  return guard;
}

/** The firewall only keeps a list, so its refusals reach the journal when somebody reads that. */
export async function collectRefusals({ machine }: DesktopParts): Promise<void> {
  const { proxy } = machine.session.setUp;
  const attempts = proxy ? await rootHelper()?.call('takeAttempts') : [];
  for (const attempt of attempts ?? []) proxy?.refuse(attempt, "it did not go through the desktop's proxy");
}
