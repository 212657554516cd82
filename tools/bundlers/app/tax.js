export const withTax = (cents) => cents * 1.2;
