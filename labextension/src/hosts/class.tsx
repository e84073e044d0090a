// Entry point of a student's page and the instructor's board.

import { mountClass } from "../training/Class";
import { runPage } from "./page";

runPage(mountClass);
