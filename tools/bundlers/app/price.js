export const price = (cents) => new Intl.NumberFormat().format(cents / 100);
