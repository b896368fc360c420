import { expose } from "comlink";
import { checker } from "./checker";

expose(checker);
