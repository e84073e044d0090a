import { mountAssistant } from "../assistant/Assistant";
import { runPage } from "./page";

runPage((...given) => mountAssistant(...given).remove);
