/** A browser makes no click of a tap while another finger is down, so the page makes every tap's click itself. */

/** A finger may land or lift this far outside its control. */
const FINGER_PX = 16;

const controlAt = (target: EventTarget | null) =>
  target instanceof Element ? target.closest<HTMLElement>("button, label") : null;

export function clickOnTap(root: HTMLElement): void {
  // A touch's events all go to where it began. One that turns into a scroll ends with no pointerup.
  root.addEventListener("pointerup", ({ pointerType, target, clientX, clientY }) => {
    const control = controlAt(target);
    // A technique has already been thrown, as the finger landed.
    if (pointerType !== "touch" || !control || control.matches(".technique")) return;
    const { left, right, top, bottom } = control.getBoundingClientRect();
    const outsidePx = Math.max(left - clientX, clientX - right, top - clientY, clientY - bottom);
    if (outsidePx < FINGER_PX) control.click();
  });
  // This holds back the browser's own click, which would be a second one.
  root.addEventListener("touchend", (event) => {
    if (event.cancelable && controlAt(event.target)) event.preventDefault();
  });
}
