// Runs first in every frame of the desktop's browser. desktop/browser/in-page.ts declares what it offers.
/** @import { ElementFacts, FramePlace, PageHelper, Placed } from '../../desktop/browser/in-page.ts' */
/** @import { Point, Rect } from '../../base/geometry.ts' */
(() => {
  const key = Symbol.for('deskhand');
  if (key in window) return;

  /** The middle first, then nearer the edges, for an element that is partly covered or wraps. */
  const spots = [0.5, 0.15, 0.85].flatMap((y) => [0.5, 0.15, 0.85, 0.02, 0.98].map((x) => ({ x, y })));
  /** A frame that is not being drawn never says what is in view. */
  const viewLimitMs = 500;
  const veilLimitMs = 10_000;
  const maxText = 100_000;
  /** Among more matches, the browser's tree is asked what lies on top. */
  const maxAimedAt = 20;
  /** A field stays here when its page shows its text. @type {WeakMap<HTMLInputElement, string>} */
  const passwordFields = new WeakMap();
  let scrolledAt = -Infinity;

  /** A fragment that names an element is a place within the page, and any other may be an app's route. */
  const routeNow = () => location.search + (document.getElementById(location.hash.slice(1)) ? '' : location.hash);
  const documentId = Math.random();
  let [moves, routeBefore] = [0, routeNow()];
  // Pages replace their query as a filter is typed, and are still the same page.
  Reflect.get(window, 'navigation')?.addEventListener('currententrychange', (/** @type {Event} */ event) => {
    if (/push|traverse/.test(Reflect.get(event, 'navigationType')) && routeNow() !== routeBefore) moves++;
    routeBefore = routeNow();
  });

  /** @param {ParentNode} root @returns {HTMLInputElement[]} */
  const inputsIn = (root) =>
    Array.from(root.querySelectorAll('*')).flatMap((element) =>
      element instanceof HTMLInputElement ? [element] : element.shadowRoot ? inputsIn(element.shadowRoot) : [],
    );

  /** @param {HTMLInputElement} input */
  function isPassword(input) {
    const isMasked = () => /disc|circle|square/.test(getComputedStyle(input).getPropertyValue('-webkit-text-security'));
    if (!passwordFields.has(input) && (input.type === 'password' || /password/.test(input.autocomplete) || isMasked()))
      passwordFields.set(input, String(Math.random()));
    return passwordFields.has(input);
  }

  /** A form may be sent, and its page gone, before anybody reads it. @param {HTMLInputElement} input */
  function report(input) {
    if (input.value && isPassword(input))
      Reflect.get(window, '__deskhandHides')?.(passwordFields.get(input), input.value);
  }

  for (const type of ['input', 'change']) {
    const listener = (/** @type {Event} */ event) => {
      const [input] = event.composedPath();
      if (!(input instanceof HTMLInputElement)) return;
      report(input);
      // The next value is another password, and not more of this one.
      if (type === 'change' && passwordFields.has(input)) passwordFields.set(input, String(Math.random()));
    };
    addEventListener(type, listener, true);
  }
  for (const type of ['pointerdown', 'submit']) addEventListener(type, () => inputsIn(document).forEach(report), true);
  addEventListener('scroll', () => (scrolledAt = performance.now()), { capture: true, passive: true });

  /** @param {DOMRectReadOnly} rect @returns {Rect} */
  const plain = ({ x, y, width, height }) => ({ x, y, width, height });

  /** @param {Element} element @returns {Element | null} */
  const parentOf = (element) =>
    element.assignedSlot ??
    element.parentElement ??
    (element.parentNode instanceof ShadowRoot ? element.parentNode.host : null);

  /** @param {Element | null} inner @param {Element} outer @returns {boolean} */
  const isWithin = (inner, outer) => inner !== null && (inner === outer || isWithin(parentOf(inner), outer));

  /** @param {Point} point */
  function topAt({ x, y }) {
    let top = document.elementFromPoint(x, y);
    for (let inner; (inner = top?.shadowRoot?.elementFromPoint(x, y)) && inner !== top; ) top = inner;
    return top;
  }

  /** @param {Element | null} element */
  const wordsFor = (element) =>
    `<${element?.localName}> ${element instanceof HTMLElement ? element.innerText.slice(0, 2000) : ''}`;

  /** @param {Element} element @returns {Element[]} */
  const labelsOf = (element) => (element instanceof HTMLInputElement && element.labels ? [...element.labels] : []);

  /** A sandbox that allows no scripts runs no listener, observer or timer. */
  function callsBack() {
    let isCalled = false;
    const probe = document.createElement('span');
    probe.addEventListener('probe', () => (isCalled = true));
    probe.dispatchEvent(new Event('probe'));
    return isCalled;
  }

  /** @param {Element} element @returns {Rect | undefined} */
  function inViewport(element) {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    const [x, y] = [Math.max(left, 0), Math.max(top, 0)];
    const [width, height] = [Math.min(right, innerWidth) - x, Math.min(bottom, innerHeight) - y];
    return width > 0 && height > 0 ? { x, y, width, height } : undefined;
  }

  /** The part that no scrolling box or frame cuts off. @param {Element} element @returns {Promise<Rect | undefined>} */
  const viewOf = (element) =>
    new Promise((resolve) => {
      if (!callsBack()) return resolve(inViewport(element));
      const observer = new IntersectionObserver(([entry]) => end(entry?.intersectionRect));
      const end = (/** @type {DOMRectReadOnly | undefined} */ rect) => {
        observer.disconnect();
        resolve(rect && rect.width > 0 && rect.height > 0 ? plain(rect) : undefined);
      };
      observer.observe(element);
      setTimeout(end, viewLimitMs);
    });

  /** Where a click reaches it. @param {Element} element @param {Rect} view @param {Element} [through] its label */
  function reachIn(element, view, through = element) {
    // The middle of a narrow number field is one of its buttons.
    const first = element.matches('input[type=number]') ? 1 : 0;
    const points = spots.slice(first).map(({ x, y }) => ({ x: view.x + view.width * x, y: view.y + view.height * y }));
    const isFree = (/** @type {Point} */ point) => {
      const top = topAt(point);
      const control = top?.closest('a[href], button, input, select, textarea');
      // A row's middle may be its Delete button, and a label may hold a link.
      const isOther = control && control !== element && isWithin(control, through) && !element.shadowRoot;
      const isTakenUp = control && control.clientWidth * control.clientHeight > (view.width * view.height) / 2;
      if (isOther && !(isTakenUp && through === element)) return false;
      return [element, ...labelsOf(element)].some((own) => isWithin(top, own));
    };
    const free = points.filter(isFree);
    return { points: free, cover: free.length === 0 && points[0] ? wordsFor(topAt(points[0])) : undefined };
  }

  /** @param {HTMLOptionElement} option */
  const isOffered = (option) => !option.matches(':disabled') && getComputedStyle(option).display !== 'none';

  /** @param {Element} element @returns {Pick<Placed, 'value' | 'choices'>} */
  function contentOf(element) {
    if (element instanceof HTMLInputElement)
      return /^(text|email|search|tel|url)$/.test(element.type) && !isPassword(element) ? { value: element.value } : {};
    if (!(element instanceof HTMLSelectElement) || element.multiple || element.size > 1) return {};
    const open = [...element.options].filter(isOffered);
    return {
      value: element.selectedOptions[0]?.label,
      choices: { labels: open.map(({ label }) => label), chosen: open.findIndex(({ selected }) => selected) },
    };
  }

  /** @param {Element} element */
  function rangeOf(element) {
    const range = document.createRange();
    range.selectNodeContents(element);
    return range;
  }

  /** A wrapper may have no box of its own, and still show what it holds. @param {Element} element @returns {Element} */
  function drawnPartOf(element) {
    const hasBox = (/** @type {Element | Range} */ each) => each.getBoundingClientRect().height > 0;
    if (hasBox(element) || getComputedStyle(element).overflow !== 'visible' || !hasBox(rangeOf(element)))
      return element;
    return Array.from(element.children, drawnPartOf).find(hasBox) ?? element.parentElement ?? element;
  }

  /** @param {Element} element @param {boolean} isAimedAt @returns {Promise<Placed>} */
  async function place(element, isAimedAt) {
    const drawn = drawnPartOf(element);
    const isDrawn = drawn.checkVisibility({ visibilityProperty: true });
    let view = isDrawn ? await viewOf(drawn) : undefined;
    let reach = isAimedAt && view ? reachIn(element, view) : undefined;
    // Pages hide a box, and draw one of their own in its label.
    const labels = element.matches('[type=checkbox], [type=radio], [type=file]') ? labelsOf(element) : [];
    for (const label of labels) {
      const seen = reach?.points.length && (view?.width ?? 0) > 2 ? undefined : await viewOf(label);
      if (seen) [view, reach] = [seen, reachIn(element, seen, label)];
    }
    const isField = element.matches('input, select, textarea');
    return {
      box: plain((drawn === element ? element : rangeOf(element)).getBoundingClientRect()),
      view,
      isDrawn: (isDrawn && drawn.getBoundingClientRect().height > 0) || labels.some((label) => label.checkVisibility()),
      ...reach,
      text: !isField && element instanceof HTMLElement ? element.innerText.slice(0, maxText) : '',
      isControl: isDrawn && (isField || element.matches('a[href], button')),
      hasFocus: isField ? element.matches(':focus') : undefined,
      isChecked: element.matches('input:is([type=checkbox], [type=radio])') ? element.matches(':checked') : undefined,
      isDisabled: element.matches(':disabled'),
      ...contentOf(element),
    };
  }

  /** @param {Element} element @returns {string} */
  function pathTo(element) {
    const parent = element.parentElement ?? parentOf(element);
    const own = `${CSS.escape(element.localName)}:nth-child(${[...(element.parentNode?.children ?? [])].indexOf(element) + 1})`;
    return parent ? `${pathTo(parent)} > ${own}` : 'html';
  }

  /** Pages hide a file field behind a button or a zone to drop on. @param {Element} element */
  function fileFieldOf(element) {
    const isFile = (/** @type {HTMLInputElement} */ input) => input.type === 'file';
    const [within = [], beside = []] = [element, element.parentElement].map((each) =>
      each ? inputsIn(each).filter(isFile) : [],
    );
    const [only, other] = within.length > 0 ? within : beside.filter((input) => input.clientWidth <= 2);
    return element.matches('input') || !only || other ? element : only;
  }

  /** @type {PageHelper} */ const helper = {
    controlOf(element, takesFiles) {
      const control = (element instanceof HTMLLabelElement && element.control) || element;
      return takesFiles ? fileFieldOf(control) : control;
    },
    survey: () => ({
      passwords: inputsIn(document).flatMap((input) => (input.value && isPassword(input) ? [input.value] : [])),
      size: { width: innerWidth, height: innerHeight },
      visit: `${documentId} ${moves} ${location.pathname}`,
      isPdf: document.contentType === 'application/pdf',
    }),
    place: async (elements) => ({
      elements: await Promise.all(elements.map((element) => place(element, elements.length <= maxAimedAt))),
      sinceScrollMs: Math.min(performance.now() - scrolledAt, 1e6),
      scale: devicePixelRatio,
    }),
    /** @returns {FramePlace} */
    placeFrame(frame, points) {
      const box = frame.getBoundingClientRect();
      const style = getComputedStyle(frame);
      const scale = frame instanceof HTMLElement && frame.offsetWidth ? box.width / frame.offsetWidth : 1;
      const x = box.x + (frame.clientLeft + parseFloat(style.paddingLeft)) * scale;
      const y = box.y + (frame.clientTop + parseFloat(style.paddingTop)) * scale;
      const tops = points.map((point) => topAt({ x: x + point.x * scale, y: y + point.y * scale }));
      return {
        origin: { x, y },
        scale,
        covers: tops.map((top) => (top === frame ? null : wordsFor(top))),
        sinceScrollMs: Math.min(performance.now() - scrolledAt, 1e6),
      };
    },
    /** @returns {ElementFacts} */
    describe(element) {
      const tag = CSS.escape(element.localName);
      const by = (/** @type {string} */ name) =>
        element.getAttribute(name) ? [`${tag}[${name}=${JSON.stringify(element.getAttribute(name))}]`] : [];
      return {
        type: element instanceof HTMLInputElement ? element.type : element.localName,
        isEditable: element.matches(':read-write'),
        takesSeveral: element.matches('[multiple]'),
        options: Array.from(element instanceof HTMLSelectElement ? element.options : [], (option) => ({
          value: option.value,
          label: option.label,
          isOffered: isOffered(option),
          isChosen: option.selected,
        })),
        selectors: [...by('name'), ...by('id'), ...by('type')],
        path: pathTo(element),
      };
    },
    // An animation changes nothing in the document, and ends by itself.
    veil(element, isOn) {
      if (isOn) element.animate({ visibility: ['hidden', 'hidden'] }, { id: 'deskhand', duration: veilLimitMs });
      else
        element
          .getAnimations()
          .find(({ id }) => id === 'deskhand')
          ?.cancel();
    },
    reveal(element) {
      const [shown = element] = [element, ...labelsOf(element)].filter((each) => each.clientWidth > 2);
      shown.scrollIntoView({ block: 'center', inline: 'nearest', behavior: 'instant' });
      scrolledAt = performance.now();
    },
  };
  Object.defineProperty(window, key, { value: helper });
})();
