/** When values are equal and how they are ordered: hash tables of keys, and the order of rows. */
@NullMarked
package org.apache.nifi.processors.iceberg.sql.operator.key;

import org.jspecify.annotations.NullMarked;
