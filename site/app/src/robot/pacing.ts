/** Draws once a frame while there is something new, and less on a device that cannot keep up. */

const SLOW_MILLISECONDS = 45;
const SLOW_FRAMES_IN_A_ROW = 6;
/** After a frame this long, the page gets as long again for clicks and for the game. */
const CRAWLING_MILLISECONDS = 100;
const STILL_MILLISECONDS = 700;
/** The canvas's pixels to a CSS pixel. */
const [LEAST_SHARPNESS, MOST_SHARPNESS] = [0.6, 2];

const nextFrame = () => new Promise(requestAnimationFrame);
const sleep = (milliseconds: number) => new Promise((wake) => setTimeout(wake, milliseconds));
const sharpest = () => Math.min(devicePixelRatio, MOST_SHARPNESS);

export class Pacer {
  #isStale = false;
  #isDrawing = false;
  #sharpness = sharpest();
  #slowFrames = 0;
  #still = 0;

  constructor(private readonly draw: (sharpness: number) => void) {}

  request = (): void => {
    this.#isStale = true;
    if (this.#isDrawing) return;
    this.#isDrawing = true;
    clearTimeout(this.#still);
    void this.#drawWhileStale().finally(() => {
      this.#isDrawing = false;
      if (this.#isStale) return this.request();
      // A picture that stands still can take its time.
      if (this.#sharpness < sharpest())
        this.#still = setTimeout(() => this.draw(sharpest()), STILL_MILLISECONDS);
    });
  };

  async #drawWhileStale(): Promise<void> {
    await nextFrame();
    while (this.#isStale) {
      const began = performance.now();
      this.#isStale = false;
      this.draw(this.#sharpness);
      await nextFrame();
      // A hidden page gets no frames at all, which says nothing of the device.
      const took = Math.min(performance.now() - began, STILL_MILLISECONDS);
      this.#slowFrames = took > SLOW_MILLISECONDS ? this.#slowFrames + 1 : 0;
      if (this.#slowFrames >= SLOW_FRAMES_IN_A_ROW)
        [this.#sharpness, this.#slowFrames] = [
          Math.max(LEAST_SHARPNESS, 0.75 * this.#sharpness),
          0,
        ];
      if (took > CRAWLING_MILLISECONDS) await sleep(took).then(nextFrame);
    }
  }
}
