/** Opens the catalog that a service describes, and finds a table in it by the name that a user typed. */
@NullMarked
package org.apache.nifi.processors.iceberg.catalog;

import org.jspecify.annotations.NullMarked;
