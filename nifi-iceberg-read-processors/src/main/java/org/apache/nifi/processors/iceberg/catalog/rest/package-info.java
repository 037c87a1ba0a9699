/** REST catalogs: signing in, the transport, and vended storage credentials. */
@NullMarked
package org.apache.nifi.processors.iceberg.catalog.rest;

import org.jspecify.annotations.NullMarked;
