import "uplot/dist/uPlot.min.css";
import "./styles/theme.css";
import "./styles/controls.css";
import "./styles/layout.css";
import "./styles/data.css";
import { render } from "preact";
import { App } from "./App";

render(<App />, document.getElementById("app") as HTMLElement);
