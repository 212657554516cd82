// Ships about 200 packages, a font and some images. The development tools only fill node_modules.
import "@fontsource/inter/latin-400.css";
import "leaflet/dist/leaflet.css";

import { Autocomplete, Button, Dialog } from "@mui/material";
import { init } from "@sentry/browser";
import { useQuery } from "@tanstack/react-query";
import axios from "axios";
import { format } from "date-fns";
import leaflet from "leaflet";
import debounce from "lodash/debounce";
import qs from "qs";
import * as radix from "radix-ui";
import { createRoot } from "react-dom/client";
import Markdown from "react-markdown";
import { createBrowserRouter } from "react-router";
import { LineChart } from "recharts";
import gfm from "remark-gfm";
import { interval } from "rxjs";
import { z } from "zod";

globalThis.views = [Autocomplete, Button, Dialog, LineChart, Markdown, createRoot, gfm, leaflet, radix];
globalThis.tools = [axios, createBrowserRouter, debounce, format, init, interval, qs, useQuery, z];
