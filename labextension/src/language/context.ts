// Gives components the words of the panel that they are in. Outside a participant's panel, those are English.

import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { IN_ENGLISH, type Words } from "./words";

export const WordsContext = createContext(IN_ENGLISH);

export const useWords = (): Words => useContext(WordsContext);
