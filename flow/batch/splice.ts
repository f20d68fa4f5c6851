// Puts a join into a flow's text. A person may have edited that, so all else in it stays, comments included.
import { type Document, isMap, isNode, isScalar, isSeq, type Node, parseDocument, YAMLSeq } from 'yaml';
import { DeskhandError } from '../../base/errors.ts';
import type { Step } from '../parse.ts';
import { inline } from '../../base/inline.ts';
import type { Path } from '../source.ts';
import type { Join } from './join.ts';

const parse = (text: string): Document => parseDocument(text, { schema: 'failsafe' });

function listAt(document: Document, path: Path): YAMLSeq {
  const list = document.getIn(path);
  if (!isSeq(list)) throw new DeskhandError('not_recordable', `${path.join('.')} is not a plain list of steps.`);
  const [first] = list.items;
  // The parser gives the first item's comment to its list.
  if (isNode(first) && list.commentBefore) [first.commentBefore, list.commentBefore] = [list.commentBefore, undefined];
  list.flow = false;
  return list;
}

function listOf(items: unknown[]): YAMLSeq {
  return Object.assign(new YAMLSeq(), { items, flow: items.length === 0 });
}

function ifStep({ check, usually }: Join['sign'], bodies: [unknown[], unknown[]], comment: string): Node | null {
  const step = parse(`if: ${inline(check)}${usually ? `\nusually: ${inline(usually)}` : ''}`);
  const [whenTrue, whenFalse] = bodies;
  step.set('then', listOf(whenTrue));
  if (whenFalse.length > 0) step.set('else', listOf(whenFalse));
  if (step.contents) step.contents.commentBefore = ` Review: ${comment.replaceAll(/[\p{C}\p{Zl}\p{Zp}]/gu, ' ')}`;
  return step.contents;
}

function wheneverIn(document: Document): YAMLSeq {
  const { contents } = document;
  if (isMap(contents) && !contents.has('whenever')) {
    const at = contents.items.findIndex(({ key }) => isScalar(key) && ['before', 'steps'].includes(String(key.value)));
    contents.items.splice(at, 0, document.createPair('whenever', listOf([])));
  }
  return listAt(document, ['whenever']);
}

function mark(item: unknown, { kind, args }: Step, commits: boolean): void {
  if (!isMap(item) || commits === (args.commits === true)) return;
  const own = item.get(kind);
  if (commits) (isMap(own) ? own : item).set('commits', 'true');
  else for (const map of [item, own]) if (isMap(map)) map.delete('commits');
}

/** `part` is the text of the flow that the join's steps are from. */
export function withJoin(text: string, join: Join, part: string, comment: string): string {
  const document = parse(text);
  const count = Number(join.steps.at(-1)?.place.path[1] ?? -1) + 1;
  const steps = count > 0 ? listAt(parse(part), ['steps']).items.slice(0, count) : [];
  const { sign } = join;
  for (const step of join.steps) mark(steps[Number(step.place.path[1])], step, join.committing.includes(step));
  if (join.kind === 'whenever') wheneverIn(document).items.push(ifStep(sign, [steps, []], comment));
  else {
    const { items } = listAt(document, join.list);
    const usual = items.slice(join.from, join.to);
    items.splice(join.from, usual.length, ifStep(sign, sign.isUsual ? [usual, steps] : [steps, usual], comment));
  }
  return document.toString({ lineWidth: 0, doubleQuotedAsJSON: true });
}
