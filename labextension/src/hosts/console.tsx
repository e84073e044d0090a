// Entry point of the operator's stand-alone page.

import { mountOperator } from "../operator/Operator";
import { runPage } from "./page";

runPage(mountOperator);
