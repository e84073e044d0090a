import { mountOperator } from "../operator/Operator";
import { runPage } from "./page";

runPage(mountOperator);
