// Frames of displays and windows, as shares of a map.
import type { Rect } from "./api";

export function around(frames: Rect[]): Rect {
  const [x, y] = [Math.min(...frames.map((each) => each.x)), Math.min(...frames.map((each) => each.y))];
  const w = Math.max(...frames.map((each) => each.x + each.w)) - x;
  return { x, y, w, h: Math.max(...frames.map((each) => each.y + each.h)) - y };
}

/** `inset` leaves a gap between windows that touch. */
export function within(whole: Rect, { x, y, w, h }: Rect, inset = 0) {
  const share = (length: number, of: number) => `${(100 * length) / of}%`;
  return {
    left: share(x - whole.x, whole.w),
    top: share(y - whole.y, whole.h),
    width: `calc(${share(w, whole.w)} - ${2 * inset}px)`,
    height: `calc(${share(h, whole.h)} - ${2 * inset}px)`,
    margin: `${inset}px`,
  };
}
