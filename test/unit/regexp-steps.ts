// Counts the steps of a backtracking matcher, and makes text that a pattern nearly matches. Steps stand in for time, so
// a loaded machine cannot change a result.
import { memoize } from 'es-toolkit';
import regexpTree from 'regexp-tree';

const MAX_STEPS = 500_000;
const ALPHABET = [...'ab0 -./:,=*@"\\é\n'];

const limitsOf = ({ kind, from, to = Infinity }) =>
  ({ '*': [0, Infinity], '+': [1, Infinity], '?': [0, 1] })[kind] ?? [from, to];

const childrenOf = (node) =>
  node.expressions ?? [node.left, node.right, node.expression, node.assertion].filter(Boolean);
const isCharacter = ({ type }) => ['Char', 'CharacterClass', 'UnicodeProperty'].includes(type);
const repetitionsIn = (node) =>
  !node || isCharacter(node)
    ? []
    : [
        ...(node.type === 'Repetition' && limitsOf(node.quantifier)[1] > 1 ? [node] : []),
        ...childrenOf(node).flatMap(repetitionsIn),
      ];

export class PatternModel {
  constructor(pattern) {
    this.flags = pattern.flags.replace(/[gy]/g, '');
    this.isSticky = pattern.sticky;
    this.body = regexpTree.parse(pattern).body;
    this.repetitions = repetitionsIn(this.body);
  }

  /** A character, a class, an anchor or a lookbehind as a native pattern, which tests one position. */
  native = memoize((node) => new RegExp(regexpTree.generate(node), `${this.flags}y`));

  matchesAt(node, text, at) {
    const pattern = this.native(node);
    pattern.lastIndex = at;
    return pattern.test(text);
  }

  /** Searches the text as JavaScript does. Gives up with infinite steps where that would take too long. */
  search(text) {
    let steps = 0;
    const match = (node, at, next) => {
      if (++steps > MAX_STEPS) return true;
      if (!node) return next(at);
      if (isCharacter(node)) return this.matchesAt(node, text, at) && next(at + 1);
      switch (node.type) {
        case 'Group':
          return match(node.expression, at, next);
        case 'Disjunction':
          return match(node.left, at, next) || match(node.right, at, next);
        case 'Alternative': {
          const from = (index, here) =>
            index === node.expressions.length
              ? next(here)
              : match(node.expressions[index], here, (end) => from(index + 1, end));
          return from(0, at);
        }
        case 'Repetition': {
          const [min, max] = limitsOf(node.quantifier);
          const after = (count, here) => {
            const again = () =>
              count < max &&
              match(node.expression, here, (end) => (end > here || count < min) && after(count + 1, end));
            if (count < min) return again();
            return node.quantifier.greedy ? again() || next(here) : next(here) || again();
          };
          return after(0, at);
        }
        case 'Assertion':
          if (node.kind !== 'Lookahead') return this.matchesAt(node, text, at) && next(at);
          return match(node.assertion, at, () => true) !== Boolean(node.negative) && next(at);
        default:
          throw new Error(`the model has no ${node.type}`);
      }
    };
    let found = false;
    for (let at = 0; !found && at <= (this.isSticky ? 0 : text.length); at++) found = match(this.body, at, () => true);
    return { found, steps: steps > MAX_STEPS ? Infinity : steps };
  }

  charactersOf = memoize((node) => {
    const own = node.type === 'Char' && node.kind === 'simple' ? [node.value] : [];
    return [...own, ...ALPHABET].filter((character) => this.matchesAt(node, character, 0));
  });

  /** Returns a short text that the node matches. `pick(n)` chooses a number below n. */
  sample(node, pick) {
    if (!node || node.type === 'Assertion') return '';
    if (isCharacter(node)) return this.charactersOf(node)[pick(this.charactersOf(node).length)] ?? '';
    if (node.type === 'Disjunction') return this.sample(pick(2) ? node.left : node.right, pick);
    const count = node.type === 'Repetition' ? limitsOf(node.quantifier)[0] || pick(2) : 1;
    return childrenOf(node)
      .map((child) => this.sample(child, pick).repeat(count))
      .join('');
  }

  /** Returns a text that leads the matcher from the start of the node to one of its repetitions. */
  leadTo(repetition, pick, node = this.body) {
    if (node === repetition) return '';
    const children = childrenOf(node);
    const index = children.findIndex((child) => repetitionsIn(child).includes(repetition));
    const before = node.type === 'Alternative' ? children.slice(0, index) : [];
    return before.map((child) => this.sample(child, pick)).join('') + this.leadTo(repetition, pick, children[index]);
  }
}
