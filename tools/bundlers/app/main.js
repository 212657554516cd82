import "./main.css";
import logo from "./logo.svg";

const routes = {
  cart: () => import("./pages/cart.js"),
  orders: () => import(/* webpackChunkName: "orders", webpackPrefetch: true */ "./pages/orders.js"),
  urgent: () => import(/* webpackFetchPriority: "high" */ "./pages/urgent.js"),
};

document.body.append(Object.assign(new Image(), { src: logo }));
routes[location.hash.slice(1)]?.().then((page) => page.show());
import(`./words/${navigator.language}.js`).then((words) => (document.title = words.title));
