// Checks a cloud's settings and credentials. It sends no request to a model.
import { chooseModel } from '../models.ts';
import { FailureExplainer } from '../providers/failure.ts';
import { type CloudName, cloudNames } from '../settings.ts';
import { setting } from '../variables.ts';
import { awsCredentials } from './aws.ts';
import { googleHeaders } from './google.ts';
import { clouds } from './table.ts';

const signIns = { bedrock: awsCredentials, vertex: googleHeaders, foundry: undefined, azure: undefined };

export function cloudsSetIn(env: NodeJS.ProcessEnv): CloudName[] {
  const set = Object.keys(env).filter((variable) => setting(env, variable));
  return cloudNames.filter((via) => set.some((variable) => clouds[via].signs.test(variable)));
}

/** Says what a run would use. Only with `signsIn` are credentials looked for, which may ask a token service. */
export async function checkCloud(via: CloudName, env: NodeJS.ProcessEnv, signsIn: boolean): Promise<string> {
  const { model, apiKey, baseUrl = '' } = chooseModel(undefined, env, { via });
  const { hosting } = model;
  const start = `--via ${via} leads to ${new URL(baseUrl).host}, with`;
  if (!hosting || hosting.keyVariable) return `${start} ${hosting?.keyVariable}. It was not tried.`;
  const { otherCredentials } = clouds[via];
  if (!signsIn) return `${start} ${otherCredentials}. To look for them, run doctor --via ${via}.`;
  try {
    await signIns[via]?.(hosting)();
  } catch (error) {
    throw new FailureExplainer(model.provider, { model: hosting.name, apiKey, baseUrl, hosting }).interrupted(error);
  }
  return `${start} ${otherCredentials}, which were found. No model was asked.`;
}
