import "./cart.css";
import { price } from "../price.js";

export function show() {
  document.body.append(price(document.images.length));
  import("./receipt.js").then((receipt) => receipt.show());
}
