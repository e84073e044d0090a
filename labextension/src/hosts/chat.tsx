import { mountAssistant } from "../assistant/Assistant";
import { runPage } from "./page";

runPage(mountAssistant);
