import { hostEngine } from "@/engine/host";

hostEngine();
