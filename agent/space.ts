// The only place that converts between the screen's pixels and the coordinates and pictures that a model sees.
import { DeskhandError } from '../base/errors.ts';
import { describePoint, type Point, type Rect, type Size } from '../base/geometry.ts';
import { loadSharp } from '../base/sharp.ts';
import type { Action } from '../protocol/actions.ts';
import type { Picture } from '../protocol/computer.ts';
import type { ImageLimits } from './provider.ts';

const gridSize = 1000;

/** The largest size of the same shape that a model takes as it is. */
function fitWithin(screen: Size, { maxSide, patchSize, maxPatches }: ImageLimits): Size {
  const longSide = Math.max(screen.width, screen.height);
  for (let side = Math.min(longSide, maxSide); ; side--) {
    const width = Math.round((screen.width * side) / longSide);
    const height = Math.round((screen.height * side) / longSide);
    if (Math.ceil(width / patchSize) * Math.ceil(height / patchSize) <= maxPatches) return { width, height };
  }
}

type SpaceModel = { imageLimits: ImageLimits; coordinates: 'pixels' | 'grid' };

export class Space {
  /** The size of every full screenshot that the model is sent. */
  readonly pictureSize: Size;
  readonly #screen: Size;
  readonly #model: SpaceModel;
  /** Where the part of the screen that it shows begins. */
  readonly #origin: Point;
  readonly #isGrid: boolean;
  /** How many coordinates the model has on each axis. */
  readonly #extent: Size;

  constructor(screen: Size & Partial<Point>, model: SpaceModel) {
    this.#screen = screen;
    this.#model = model;
    this.#origin = { x: screen.x ?? 0, y: screen.y ?? 0 };
    this.pictureSize = fitWithin(screen, model.imageLimits);
    this.#isGrid = model.coordinates === 'grid';
    this.#extent = this.#isGrid ? { width: gridSize, height: gridSize } : this.pictureSize;
  }

  /** The space of a model that is shown only this part of the screen, such as a page. */
  within(part: Rect): Space {
    return new Space(part, this.#model);
  }

  /** A point outside the model's own range is an error that it can correct. It is never moved onto the screen. */
  pointToScreen({ x, y }: Point): Point {
    const { width, height } = this.#extent;
    // Google describes its grid both as 0 to 999 and as 0 to 1000.
    const within = (value: number, extent: number): boolean =>
      value >= 0 && (this.#isGrid ? value <= extent : value < extent);
    if (!within(x, width) || !within(y, height)) {
      throw new DeskhandError(
        'off_screen',
        `(${x}, ${y}) is off the screen: x runs from 0 to ${width - 1}, y from 0 to ${height - 1}.`,
      );
    }
    // A pixel of a scaled picture covers several of the screen's, so aim at its middle. A grid value is a fraction.
    const scale = (value: number, extent: number, pixels: number): number =>
      Math.min(Math.floor(((this.#isGrid ? value : Math.floor(value) + 0.5) * pixels) / extent), pixels - 1);
    return {
      x: this.#origin.x + scale(x, width, this.#screen.width),
      y: this.#origin.y + scale(y, height, this.#screen.height),
    };
  }

  pointToModel({ x, y }: Point): Point {
    const scale = (value: number, extent: number, pixels: number): number =>
      Math.min(
        this.#isGrid ? Math.ceil((value * extent) / pixels) : Math.floor(((value + 0.5) * extent) / pixels),
        extent - 1,
      );
    return {
      x: scale(x - this.#origin.x, this.#extent.width, this.#screen.width),
      y: scale(y - this.#origin.y, this.#extent.height, this.#screen.height),
    };
  }

  /** A place on the screen, as a message gives it to the model. */
  readonly placeOf = (point: Point): string => describePoint(this.pointToModel(point));

  /** The smallest part of the screen that covers the model's region. */
  regionToScreen({ x, y, width, height }: Rect): Rect {
    const extent = this.#extent;
    if (x < 0 || y < 0 || width <= 0 || height <= 0 || x + width > extent.width || y + height > extent.height) {
      throw new DeskhandError(
        'off_screen',
        `The region from (${x}, ${y}) to (${x + width}, ${y + height}) is not an area within (0, 0) to (${extent.width}, ${extent.height}).`,
      );
    }
    const left = Math.floor((x * this.#screen.width) / extent.width);
    const top = Math.floor((y * this.#screen.height) / extent.height);
    return {
      x: this.#origin.x + left,
      y: this.#origin.y + top,
      width: Math.ceil(((x + width) * this.#screen.width) / extent.width) - left,
      height: Math.ceil(((y + height) * this.#screen.height) / extent.height) - top,
    };
  }

  actionToScreen(action: Action): Action {
    if ('path' in action) return { ...action, path: action.path.map((point) => this.pointToScreen(point)) };
    if ('region' in action && action.region) return { ...action, region: this.regionToScreen(action.region) };
    if (!('x' in action) || action.x === undefined || action.y === undefined) return action;
    return { ...action, ...this.pointToScreen({ x: action.x, y: action.y }) };
  }

  /** Scales the whole screen to the usual picture size, or a zoomed part of it until it fits that size. */
  async pictureToModel(picture: Picture): Promise<Picture> {
    const whole = picture.width === this.#screen.width && picture.height === this.#screen.height;
    const factor = Math.min(this.pictureSize.width / picture.width, this.pictureSize.height / picture.height);
    const scaled = (side: number): number => Math.max(Math.round(side * factor), 1);
    const { width, height } = whole
      ? this.pictureSize
      : { width: scaled(picture.width), height: scaled(picture.height) };
    if (width === picture.width && height === picture.height) return picture;
    const sharp = await loadSharp();
    return { width, height, png: await sharp(picture.png).resize(width, height, { fit: 'fill' }).png().toBuffer() };
  }
}
