/** Runs a live match's models apart from its clock, so that a slow one cannot hold up play. */

import { expose } from "comlink";
import { Networks } from "./networks";

expose(new Networks());
