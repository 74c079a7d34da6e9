/** Starts the page. Everything heavy is imported later, so that the progress bar shows at once. */

import "./ui/page.css";
import "./ui/controls.css";
import "./ui/keypad.css";
import "./ui/readouts.css";
import "./ui/brain/panel.css";
import "./ui/brain/silencing.css";
import "./ui/brain/tactician.css";
import "./ui/bodies.css";
import "./ui/layout.css";
import "./ui/compact.css";
import "./ui/sparring.css";
import type { Handle } from "./app";
import { element } from "./ui/dom";
import { showFailure, showProgress } from "./ui/splash";

declare global {
  interface Window {
    nakmuay?: Handle;
  }
}

async function start(): Promise<void> {
  const canvas = element<HTMLCanvasElement>("view");
  const context = canvas.getContext("webgl2", { antialias: true, alpha: false });
  if (!context) {
    return showFailure(
      "This page needs WebGL 2, and this browser does not offer it. " +
        "Turn on hardware acceleration, or try another browser.",
    );
  }
  if (typeof WebAssembly === "undefined") {
    return showFailure("This page needs WebAssembly, which is missing or turned off in this browser.");
  }
  const [{ fetchBody, contenders, ...body }, { run }] = await Promise.all([
    import("./load").then(({ load }) => load(showProgress)),
    import("./app"),
  ]);
  window.nakmuay = run(body, contenders, fetchBody, canvas, context);
}

start().catch((error) => showFailure("The page could not start.", error));
